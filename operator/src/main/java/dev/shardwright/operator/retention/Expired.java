package dev.shardwright.operator.retention;

import dev.shardwright.operator.engine.expiry.Partition;
import dev.shardwright.operator.engine.expiry.Shape;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;

/**
 * What a run removes.
 *
 * @param partitions to drop, oldest first
 * @param before every row below this goes, with its partition or else by a delete
 */
record Expired(List<Partition> partitions, LocalDateTime before) {

    static Expired of(Shape shape, LocalDateTime limit) {
        List<Partition> all =
                shape.partitions().stream().flatMap(List::stream).distinct().toList();
        // The rows of a partition that is still to expire wait for its drop.
        LocalDateTime before = all.stream()
                .filter(partition ->
                        partition.to().isAfter(limit) && !partition.to().equals(LocalDateTime.MAX))
                .map(Partition::from)
                .reduce(limit, (one, other) -> one.isBefore(other) ? one : other);
        // The newest is emptied instead: the next ones take their width from it.
        LocalDateTime end =
                all.stream().map(Partition::to).max(Comparator.naturalOrder()).orElse(LocalDateTime.MAX);
        return new Expired(
                all.stream()
                        .filter(partition -> !partition.to().isAfter(before)
                                && partition.to().isBefore(end))
                        .filter(partition -> all.stream().noneMatch(other -> namesake(partition, other)))
                        .sorted(Comparator.comparing(Partition::from))
                        .toList(),
                before);
    }

    /** Whether the name stands for another range on some shard, so that a drop could leave the shards different. */
    private static boolean namesake(Partition partition, Partition other) {
        return partition.name().equals(other.name())
                && partition.schema().equals(other.schema())
                && !partition.equals(other);
    }
}
