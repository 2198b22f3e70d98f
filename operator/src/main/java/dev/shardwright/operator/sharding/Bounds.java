package dev.shardwright.operator.sharding;

import dev.shardwright.api.KeySet;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one strategy gets from a colocation group's shard groups to those of its spec. Tenants' own are left out. */
interface Bounds {
    /** What the spec says of one shard, or for Hash of all. */
    record Declared(Object entry, @Nullable List<String> pools) {}
    /** Why the spec's bounds cannot be had. If there is a cause, nothing else may be asked. */
    Optional<String> objection();

    /** The parts into which the spec divides a shard group, which is just itself if it agrees. */
    List<KeySet> parts(Placement.Placed shardGroup);

    /** Shard groups for the spec's keys that have none. */
    List<KeySet> additions();

    /** Among these, which no split takes. */
    List<Change> merges(List<Placement.Placed> free, SizeLimits limits);

    /** About so many parts of about equal size. */
    List<KeySet> divide(Placement.Placed shardGroup, Sample sample, int parts);

    /** The spec's shards that have any of these keys. */
    List<Declared> declared(KeySet keys);

    /** Why there are more shard groups than the spec asks for, when no merge is planned. */
    default Optional<String> surplus() {
        return Optional.empty();
    }
}
