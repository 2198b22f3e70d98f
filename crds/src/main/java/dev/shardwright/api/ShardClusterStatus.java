package dev.shardwright.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ShardClusterStatus(
        @Default("-1") @JsonPropertyDescription(GENERATION_DOC)
        long observedGeneration,

        @Default("[]")
        @JsonPropertyDescription(
                CONDITIONS_DOC + " ParametersApplied says whether PostgreSQL took the spec's parameters.")
        List<Condition> conditions,

        @JsonPropertyDescription("The image that the nodes run, once the coordinator has started on it.") @Nullable
        String image,

        @JsonPropertyDescription("The coordinator's state.") @Nullable
        NodeStatus coordinator,

        @Default("[]") @JsonPropertyDescription("Each worker's state and load.")
        List<NodeStatus> workers,

        @JsonPropertyDescription("Workers that serve, out of those that the spec asks for, such as 3/4.") @Nullable
        String readyWorkers,

        @JsonPropertyDescription("The RebalancePlan that waits or runs, if there is one.") @Nullable
        String plan,

        @Default("[]") @JsonPropertyDescription("Lasting hot spots, each with its remedy.")
        List<Finding> findings)
        implements Reported {

    /** The condition that says whether every node runs with the spec's PostgreSQL parameters. */
    public static final String PARAMETERS_APPLIED = "ParametersApplied";

    public ShardClusterStatus {
        findings = requireNonNullElse(findings, List.of());
    }

    /** The coordinator, then the workers. */
    public List<NodeStatus> nodes() {
        return Stream.concat(Stream.ofNullable(coordinator), workers.stream()).toList();
    }
}
