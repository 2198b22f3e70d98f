package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** The state of the coordinator or of one worker. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record NodeStatus(
        @Required @JsonPropertyDescription("The node's name, which is also its Service's and its StatefulSet's.")
        String name,

        @JsonPropertyDescription("The worker's pool.") @Nullable
        String pool,

        @Required
        @JsonPropertyDescription(
                "Starting, Registering, Active, Leaving (it serves until a plan removes it), Unavailable, or Blocked (a person has to act).")
        State state,

        @JsonPropertyDescription("Why the node is not active, and what to do.") @Nullable
        String message,

        @JsonPropertyDescription("PostgreSQL's system identifier, by which the operator knows the node's data.")
        @Nullable
        String systemId,

        @Default("0") @JsonPropertyDescription("How many shard groups the worker holds.")
        int shardGroups,

        @Default("0") @JsonPropertyDescription("How many shards those groups have, over all tables.")
        int shards,

        @Default("0") @JsonPropertyDescription("Their size with indexes, measured at most once a minute.")
        long bytes,

        @JsonPropertyDescription("The node's pods, while its primary answers.") @Nullable
        Replication replication) {

    public enum State {
        Starting,
        Registering,
        Active,
        Leaving,
        Unavailable,
        Blocked;

        /** Whether the node is registered, in sync and writable. */
        public boolean serves() {
            return this == Active || this == Leaving;
        }
    }
}
