package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status of a distributed or a reference table. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableStatus(
        @Default("-1") @JsonPropertyDescription(GENERATION_DOC)
        long observedGeneration,

        @Default("[]")
        @JsonPropertyDescription(
                CONDITIONS_DOC
                        + " MovesOnline says whether the table can be copied while it takes writes. InSync, on the engine Postgres, says whether its shards or copies agree. Placed says whether its shards have the bounds and the pools that the spec asks for. Retaining says whether its retention policy is in force.")
        List<Condition> conditions,

        @JsonPropertyDescription("How many shards a distributed table has.") @Nullable
        Integer shards,

        @JsonPropertyDescription("What the retention policy would remove, and what it has removed.") @Nullable
        RetentionStatus retention,

        @JsonPropertyDescription("What the advisor has found, each with its evidence and a fix.") @Nullable
        List<Finding> findings)
        implements Reported {

    /** The condition that says whether the table can be copied to another worker without blocking writes. */
    public static final String MOVES_ONLINE = "MovesOnline";

    /** The condition that says whether the table's shards have one schema, and its copies keep up. */
    public static final String IN_SYNC = "InSync";

    /** The condition that says whether a colocation group's shards have the spec's bounds, and are in its pools. */
    public static final String PLACED = "Placed";

    /** The condition that says whether the table's retention policy is confirmed, and works. */
    public static final String RETAINING = "Retaining";
}
