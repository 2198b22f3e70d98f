package dev.shardwright.operator.advisor;

import static java.util.Comparator.comparingLong;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.DistributedTableSpec.Strategy;
import java.util.Optional;

/** Judges a shard key by what ANALYZE has sampled of it. */
final class KeyRules {
    /** A table can be large with a few wide or dead rows, whose keys mean little. */
    private static final long LEAST_ROWS = 10_000;

    private static final int FEW_KEYS = 10;
    private static final int ENOUGH_KEYS = 100;
    private static final double HEAVY_SHARE = 0.2;

    private KeyRules() {}

    static Opinion fewValues(Evidence evidence) {
        Subject subject = evidence.subject();
        Reading.Table table = evidence.table();
        if (!table.analyzed() || !applies(evidence) || !few(evidence)) {
            return Opinion.well(table.analyzed());
        }
        long keys = keys(table);
        long empty = table.shards().stream()
                .filter(shard -> shard.figures().rows() == 0)
                .count();
        return Opinion.found("its shard key " + subject.shardKey() + " has only " + keys
                + (keys == 1 ? " value" : " values") + " in " + Evidence.about(table.rows()) + " rows ("
                + Bytes.format(table.bytes()) + ")"
                + (empty == 0
                        ? ""
                        : ", which leave " + empty + " of its " + table.shards().size() + " shards empty")
                + ". No split can divide one value: copy the rows to a table whose shard key has many");
    }

    static Opinion skew(Evidence evidence) {
        Subject subject = evidence.subject();
        Reading.Table table = evidence.table();
        // A key that has a shard group to itself has been dealt with.
        Optional<Reading.Shard> heaviest = table.shards().stream()
                .filter(shard -> !subject.keysOf(shard.part().shardGroup()).single())
                .max(comparingLong(shard -> shard.figures().heaviestKeyRows()));
        if (!table.analyzed() || !applies(evidence) || heaviest.isEmpty() || fewFromScratch(evidence)) {
            return Opinion.well(table.analyzed());
        }
        double share = (double) heaviest.get().figures().heaviestKeyRows() / table.rows();
        double twoShards = Math.min(0.5, 2.0 / table.shards().size());
        if (share < evidence.least(Math.max(HEAVY_SHARE, twoShards))) {
            return Opinion.well(true);
        }
        return Opinion.found("one value of its shard key " + subject.shardKey() + " has " + Math.round(100 * share)
                + "% of its rows (" + Evidence.about(table.rows()) + "), all in "
                + heaviest.get().part().shardGroup()
                + ". No split can divide one value: isolate it with a TenantPlacement (kubectl shard top names it),"
                + " or salt it in the application");
    }

    /** Whoever lists the keys knows how many there are, and how they differ. */
    private static boolean applies(Evidence evidence) {
        return !evidence.subject().spreadBy(Strategy.List)
                && evidence.table().shards().size() > 1
                && evidence.table().rows() >= evidence.least(LEAST_ROWS);
    }

    private static boolean few(Evidence evidence) {
        int needed = Math.min(
                ENOUGH_KEYS, Math.max(FEW_KEYS, evidence.table().shards().size()));
        return evidence.least(keys(evidence.table())) < needed;
    }

    /** Of few values, one is always heavy, and one finding says enough. */
    private static boolean fewFromScratch(Evidence evidence) {
        return few(new Evidence(evidence.subject(), evidence.table(), evidence.history(), ""));
    }

    /** No two shards share a key. */
    private static long keys(Reading.Table table) {
        return table.shards().stream()
                .mapToLong(shard -> shard.figures().keys())
                .sum();
    }
}
