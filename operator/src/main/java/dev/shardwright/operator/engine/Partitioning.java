package dev.shardwright.operator.engine;

import static java.util.Objects.requireNonNullElse;

import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.DistributedTableSpec.KeyList;
import dev.shardwright.api.DistributedTableSpec.KeyRange;
import dev.shardwright.api.DistributedTableSpec.Strategy;
import dev.shardwright.api.Limits;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a new colocation group's keys fall into its shards, and where those may be made.
 *
 * @param homes the workers that may hold each shard. For Hash, one list stands for all shards
 */
public record Partitioning(
        Strategy strategy, int shards, List<KeyRange> ranges, List<KeyList> lists, List<List<String>> homes) {

    public static Partitioning of(DistributedTableSpec spec, WorkerPools pools) {
        List<KeyRange> ranges = requireNonNullElse(spec.ranges(), List.of());
        List<KeyList> lists = requireNonNullElse(spec.lists(), List.of());
        if (spec.strategy() != Strategy.Hash) {
            List<List<String>> homes = Stream.concat(
                            ranges.stream().map(range -> pools.allowed(spec.pools(), range.pools())),
                            lists.stream().map(list -> pools.allowed(spec.pools(), list.pools())))
                    .map(pools::workersIn)
                    .toList();
            return new Partitioning(spec.strategy(), homes.size(), ranges, lists, homes);
        }
        int least = leastShards(spec, pools);
        return new Partitioning(
                Strategy.Hash,
                least == 0 ? DistributedTableSpec.DEFAULT_SHARDS : least,
                ranges,
                lists,
                List.of(pools.workersIn(pools.allowed(spec.pools(), null))));
    }

    /** For Hash. It is 0 if the spec leaves the number open. */
    public static int leastShards(DistributedTableSpec spec, WorkerPools pools) {
        int workers = pools.workersIn(pools.allowed(spec.pools(), null)).size();
        return Math.max(
                requireNonNullElse(spec.shards(), 0),
                Math.min(Limits.SHARDS_PER_TABLE, requireNonNullElse(spec.shardsPerWorker(), 0) * workers));
    }

    /** Equal for equal strategies, bounds and homes. A plan's digest covers it. */
    public String describe() {
        if (strategy == Strategy.Hash) {
            return shards + " shards on " + String.join(", ", homes.getFirst());
        }
        String digest = Digests.of(List.of(ranges, lists, homes));
        return shards + " shards (" + strategy + " " + digest.substring(digest.length() - 16) + ")";
    }

    /** Where two ranges fail to meet. Whether each one ascends depends on the key's type, so the database checks that. */
    public static Optional<String> gapOrOverlap(List<KeyRange> ranges) {
        for (int next = 1; next < ranges.size(); next++) {
            String end = ranges.get(next - 1).to();
            String start = ranges.get(next).from();
            if (end == null || !end.equals(start)) {
                return Optional.of("range " + next + (end == null ? " has no end" : " ends at " + end) + " but range "
                        + (next + 1) + (start == null ? " has no start" : " starts at " + start)
                        + ", which is a gap or an overlap: start each range where the last one ends");
            }
        }
        return Optional.empty();
    }
}
