package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The node that holds the catalog. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = NodeTemplate.STRICT_RULE, message = NodeTemplate.STRICT_REFUSAL)
public record Coordinator(
        @Default("0") @Min(0) @Max(Limits.STANDBYS) @JsonPropertyDescription(STANDBYS_DOC)
        int standbys,

        @JsonPropertyDescription(STRICT_DOC) @Nullable Boolean strict,
        @Required @JsonPropertyDescription(STORAGE_DOC) Storage storage,

        @Default("{}") @JsonPropertyDescription(RESOURCES_DOC)
        Resources resources,

        @Default("{}") @Size(max = 64) @JsonPropertyDescription(NODE_SELECTOR_DOC)
        Map<String, String> nodeSelector,

        @Default("[]") @Size(max = 64) @JsonPropertyDescription(TOLERATIONS_DOC)
        List<Toleration> tolerations,

        @Default("{}")
        @Size(max = 64)
        @ValidationRule(value = POD_LABELS_RULE, message = POD_LABELS_REFUSAL)
        @JsonPropertyDescription(POD_LABELS_DOC)
        Map<String, String> podLabels)
        implements NodeTemplate {}
