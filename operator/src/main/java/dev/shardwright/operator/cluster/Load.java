package dev.shardwright.operator.cluster;

import dev.shardwright.operator.engine.Activity;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The rows that each shard group reads and writes in a second.
 *
 * @param span the time for which that has been measured
 * @param halves the same for the earlier and the later half of the window; none until all have been watched that long
 */
public record Load(Duration span, Map<String, Activity> rates, List<Map<String, Activity>> halves) {
    public static final Load UNKNOWN = new Load(Duration.ZERO, Map.of(), List.of());

    /** An idle database reads some rows a second by itself. */
    public static final double BUSY = 200;

    /** Whether any shard group has a load worth balancing. */
    public static boolean matters(Map<String, Activity> rates) {
        return rates.values().stream().anyMatch(rate -> rate.total() >= BUSY);
    }
}
