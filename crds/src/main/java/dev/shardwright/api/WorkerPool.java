package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Workers that look alike. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(value = NodeTemplate.STRICT_RULE, message = NodeTemplate.STRICT_REFUSAL)
public record WorkerPool(
        @Required
        @Size(max = 46)
        @Pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$")
        @JsonPropertyDescription("The pool's name. Its workers are CLUSTER-POOL-0, CLUSTER-POOL-1 and so on.")
        String name,

        @Required
        @Min(0)
        @Max(Limits.WORKERS)
        @JsonPropertyDescription("How many workers the pool has. A change yields a RebalancePlan.")
        int workers,

        @Default("1")
        // Not @Min(0.01), which the API server does not hold against the integer 0.
        @ValidationRule(value = "self >= 0.01", message = "give a weight of at least 0.01, or scale the pool to 0")
        @Max(1000)
        @JsonPropertyDescription("Each worker's share of the data, relative to workers in other pools.")
        double weight,

        @Default("false")
        @JsonPropertyDescription("Whether the pool takes only what a table's pools or a TenantPlacement put there.")
        boolean dedicated,

        @Default("[]")
        @Size(max = Limits.WORKERS)
        @JsonPropertyDescription(
                "Workers to drain, when the ones to go are not the last. The pool is the lowest-numbered workers that are not named here.")
        List<String> retire,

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
        implements NodeTemplate {

    /** A pool of no workers, whose pods and volumes look like the template's. */
    public static WorkerPool like(String name, NodeTemplate template) {
        return new WorkerPool(
                name,
                0,
                1,
                false,
                List.of(),
                template.standbys(),
                template.strict(),
                template.storage(),
                template.resources(),
                template.nodeSelector(),
                template.tolerations(),
                template.podLabels());
    }

    public List<String> workerNames(String cluster) {
        Set<String> retired = Set.copyOf(retire);
        return IntStream.iterate(0, ordinal -> ordinal + 1)
                .mapToObj(ordinal -> cluster + "-" + name + "-" + ordinal)
                .filter(worker -> !retired.contains(worker))
                .limit(workers)
                .toList();
    }
}
