package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

/** The PgBouncer pods behind a cluster's Service. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Pooler(
        @Default("2") @Min(1) @Max(16) @JsonPropertyDescription("How many pods. Each uses one CPU at most.")
        int replicas,

        @Default("{}") @JsonPropertyDescription(RESOURCES_DOC)
        NodeTemplate.Resources resources,

        @Default("{}") @Size(max = 64) @JsonPropertyDescription(NODE_SELECTOR_DOC)
        Map<String, String> nodeSelector,

        @Default("[]") @Size(max = 64) @JsonPropertyDescription(TOLERATIONS_DOC)
        List<NodeTemplate.Toleration> tolerations,

        @Default("{}")
        @Size(max = 64)
        @ValidationRule(value = POD_LABELS_RULE, message = POD_LABELS_REFUSAL)
        @JsonPropertyDescription(POD_LABELS_DOC)
        Map<String, String> podLabels)
        implements PodSettings {
    public static final Pooler DEFAULT =
            new Pooler(2, new NodeTemplate.Resources(Map.of(), Map.of()), Map.of(), List.of(), Map.of());
}
