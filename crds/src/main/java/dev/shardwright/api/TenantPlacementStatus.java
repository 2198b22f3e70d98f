package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.List;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TenantPlacementStatus(
        @Default("-1") @JsonPropertyDescription(GENERATION_DOC)
        long observedGeneration,

        @Default("[]") @JsonPropertyDescription(CONDITIONS_DOC + " Ready is true while the rule holds.")
        List<Condition> conditions)
        implements Reported {}
