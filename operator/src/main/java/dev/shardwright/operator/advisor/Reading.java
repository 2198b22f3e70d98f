package dev.shardwright.operator.advisor;

import dev.shardwright.operator.engine.Inventory;
import dev.shardwright.operator.engine.QueryShape;
import dev.shardwright.operator.engine.Statistics;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one look saw.
 *
 * @param tables by id, less those with a shard that could not be read
 * @param counts the statements' counters, by node and then by id
 * @param uses what has run since the reading before
 * @param shapes of the statements that were parsed, so that none is parsed twice
 * @param rest what the cluster had done when its shards were last read
 * @param error what could not be seen, or the empty string
 */
record Reading(
        Instant at,
        Map<String, Table> tables,
        Map<String, Map<String, Calls>> counts,
        List<Use> uses,
        Map<String, Optional<QueryShape>> shapes,
        Rest rest,
        String error) {
    static final Reading NONE = new Reading(Instant.EPOCH, Map.of(), Map.of(), List.of(), Map.of(), Rest.NONE, "");

    /** A smaller table is never worth a finding. */
    static final long LARGE_BYTES = 64L << 20;

    record Shard(Inventory.Part part, Statistics.Shard figures) {}

    /** @param columns as they are in its largest shard; none for a small table */
    record Table(List<Shard> shards, List<Statistics.Column> columns) {
        long bytes() {
            return shards.stream().mapToLong(shard -> shard.figures().bytes()).sum();
        }

        long rows() {
            return shards.stream().mapToLong(shard -> shard.figures().rows()).sum();
        }

        /** With room below the threshold, for a finding that stands. */
        boolean followed() {
            return bytes() >= LARGE_BYTES / 2;
        }

        /** Not so for a while after a load, or a move. */
        boolean analyzed() {
            return 10
                            * shards.stream()
                                    .mapToLong(shard -> shard.figures().unanalyzedBytes())
                                    .sum()
                    <= bytes();
        }

        Optional<Statistics.Column> column(String name) {
            return columns.stream().filter(column -> column.name().equals(name)).findFirst();
        }
    }

    record Calls(long calls, long rows) {
        static final Calls NONE = new Calls(0, 0);

        Calls plus(Calls other) {
            return new Calls(calls + other.calls, rows + other.rows);
        }
    }

    /** A statement's calls in one database. */
    record Use(QueryShape shape, boolean onCoordinator, String node, String database, Calls calls) {}

    /**
     * Tells whether anything has happened in a cluster.
     *
     * @param calls of the application's statements
     * @param walBytes that the workers have written
     * @param settled whether nothing had happened before that either, so that autovacuum has had its turn
     */
    record Rest(long calls, long walBytes, boolean settled) {
        static final Rest NONE = new Rest(-1, 0, false);

        /** Checkpoints write a little. */
        private static final long NOISE_BYTES = 1 << 20;

        boolean lasts(long callsNow, long walBytesNow) {
            return callsNow == calls && Math.abs(walBytesNow - walBytes) < NOISE_BYTES;
        }
    }
}
