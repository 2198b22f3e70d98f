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
import org.jspecify.annotations.Nullable;

/** When and how a cluster's shard groups move. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Rebalance(
        @Default("Manual")
        @JsonPropertyDescription(
                "Who approves plans. Manual: a person, with a RebalanceApproval. Automatic: also the operator, for a plan within automaticLimit that drains no worker and blocks no writes.")
        Approval approval,

        @Default("10Gi")
        @Size(max = 24)
        @ValidationRule(
                value = "isQuantity(self) && !quantity(self).isLessThan(quantity('1Ki'))",
                message = "write a size of at least 1Ki with its unit, such as 10Gi")
        @JsonPropertyDescription("The most that a plan may copy and still be approved by the Automatic policy.")
        String automaticLimit,

        @Default("Size")
        @JsonPropertyDescription("What plans balance: the shard groups' Size, or their Load in rows read and written.")
        By by,

        @Default("300")
        @Min(10)
        @Max(86_400)
        @JsonPropertyDescription("The time over which load is averaged, and for which a hot spot has to last.")
        int loadWindowSeconds,

        @Default("10")
        @Min(1)
        @Max(100)
        @JsonPropertyDescription("How far a worker's bytes, or its load, may be from its weighted share after a plan.")
        int tolerancePercent,

        @Default("16")
        @Min(1)
        @Max(Limits.CONCURRENT_MOVES)
        @JsonPropertyDescription("How many shard groups may move at once.")
        int maxConcurrentMoves,

        @Min(1)
        @Max(Limits.CONCURRENT_MOVES)
        @JsonPropertyDescription(
                "How many of those may leave or reach one worker. Each keeps about one core busy there. By default 2 on Citus, and 1 on Postgres.")
        @Nullable
        Integer maxMovesPerWorker,

        @Default("None")
        @JsonPropertyDescription(
                "Checksum compares both copies before each move commits. On Citus the shard group's writes wait for that. The engine Postgres always compares, and online.")
        Verify verify,

        @Default("[]")
        @Size(max = 32)
        @JsonPropertyDescription("When steps may start. With none, they may at any time.")
        List<MaintenanceWindow> windows) {

    public enum Approval {
        Manual,
        Automatic
    }

    public enum By {
        Size,
        Load
    }

    public enum Verify {
        None,
        Checksum
    }
}
