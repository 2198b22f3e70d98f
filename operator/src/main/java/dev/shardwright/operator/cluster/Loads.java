package dev.shardwright.operator.cluster;

import dev.shardwright.api.ShardCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each cluster's {@link LoadHistory}. It is only a cache: a new operator measures afresh. */
public final class Loads {
    private static final Duration FORGET_AFTER = Duration.ofDays(1);

    private record Kept(LoadHistory history, Instant used) {}

    private final Map<String, Kept> byCluster = new ConcurrentHashMap<>();

    public LoadHistory of(ShardCluster cluster) {
        Instant now = Instant.now();
        byCluster.values().removeIf(kept -> kept.used().isBefore(now.minus(FORGET_AFTER)));
        return byCluster
                .compute(
                        cluster.getMetadata().getUid(),
                        (uid, kept) -> new Kept(kept == null ? new LoadHistory() : kept.history(), now))
                .history();
    }
}
