package dev.shardwright.operator.sharding;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.Limits;
import dev.shardwright.operator.engine.Placement;
import java.util.List;
import java.util.Map;

/** A colocation group's minShardSize and maxShardSize, beside its shard groups' sizes. */
record SizeLimits(long least, long most, Map<String, Long> sizes) {

    static SizeLimits of(DistributedTableSpec spec, Map<String, Long> sizes) {
        return new SizeLimits(
                spec.minShardSize() == null ? 0 : Bytes.parse(spec.minShardSize()),
                spec.maxShardSize() == null ? Long.MAX_VALUE : Bytes.parse(spec.maxShardSize()),
                sizes);
    }

    boolean tooLarge(Placement.Placed shardGroup) {
        return bytes(List.of(shardGroup)) > most;
    }

    /** Whether two neighbours may merge. A boundary that was made for size goes only when both have become small. */
    boolean allowMerge(List<Placement.Placed> lower, List<Placement.Placed> upper) {
        if (lower.size() + upper.size() > Limits.PARTS_PER_STEP) {
            return false;
        }
        return upper.getFirst().automatic() ? small(lower) && small(upper) : bytes(lower) + bytes(upper) <= most;
    }

    private boolean small(List<Placement.Placed> shardGroups) {
        return shardGroups.stream().allMatch(group -> sizes.containsKey(group.id())) && bytes(shardGroups) < least;
    }

    private long bytes(List<Placement.Placed> shardGroups) {
        return shardGroups.stream()
                .mapToLong(group -> sizes.getOrDefault(group.id(), 0L))
                .sum();
    }
}
