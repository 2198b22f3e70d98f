package dev.shardwright.operator.engine.expiry;

import java.util.List;

/**
 * What retention has to know of a table's definition.
 *
 * @param byTime whether it is partitioned by ranges of the time column alone
 * @param partitions a list for each database that has its own, without the DEFAULT partition
 * @param nested whether the newest partition has partitions itself
 * @param referenced whether a foreign key leads to it, or it has DELETE triggers or rules of the user's
 * @param cascades what foreign keys do to other rows when its rows are deleted, a phrase for each table, and
 *     one that starts with "run" for each of those triggers and rules
 */
public record Shape(
        boolean byTime,
        List<List<Partition>> partitions,
        boolean hasDefault,
        boolean nested,
        boolean referenced,
        boolean forcesRowSecurity,
        List<String> cascades) {}
