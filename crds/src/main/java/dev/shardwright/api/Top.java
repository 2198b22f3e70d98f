package dev.shardwright.api;

import java.util.List;

/**
 * What the operator answers {@code kubectl shard top} with.
 *
 * @param seconds how long the load was measured for, which is 0 until it has been sampled twice
 */
public record Top(long seconds, List<ShardGroup> shardGroups) {

    /** Only the heaviest shard groups have their heaviest keys named, from a sample of their rows. */
    public record ShardGroup(
            String id,
            String worker,
            String keys,
            long bytes,
            double readsPerSecond,
            double writesPerSecond,
            List<Key> heaviestKeys) {}

    public record Key(String key, int percentOfRows) {}
}
