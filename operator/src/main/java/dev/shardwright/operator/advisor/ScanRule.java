package dev.shardwright.operator.advisor;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.operator.advisor.Reading.Calls;
import dev.shardwright.operator.engine.Statistics.Column;
import dev.shardwright.operator.engine.Statistics.Counters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds sequential scans that an index would spare. A report that reads most of a table is right to scan it. */
final class ScanRule {
    /** With fewer values, each has so many rows that an index gains little. */
    static final long SELECTIVE = 50;

    private static final int LEAST_CALLS = 10;
    private static final double CALLS_A_SECOND = 1.0 / 60;
    private static final long LEAST_ROWS = 500_000;
    private static final long ROWS_A_CALL = 10_000;

    private ScanRule() {}

    static Opinion judge(Evidence evidence) {
        Reading.Table table = evidence.table();
        if (table.columns().stream()
                .anyMatch(column -> column.indexed() && evidence.standing().contains(target(evidence, column)))) {
            return Opinion.well(true);
        }
        Window span = evidence.span();
        Counters scans = span.total();
        var callsByColumn = new TreeMap<String, Long>();
        span.queries().forEach((query, places) -> {
            Calls calls = places.values().stream().reduce(Calls.NONE, Calls::plus);
            wantedIndex(evidence, query, calls)
                    .ifPresent(column -> callsByColumn.merge(column.name(), calls.calls(), Long::sum));
        });
        double frequent = evidence.least(Math.max(LEAST_CALLS, CALLS_A_SECOND * span.seconds()));
        return callsByColumn.entrySet().stream()
                .filter(column -> column.getValue() >= frequent
                        && 2 * scans.sequentialScans() >= column.getValue()
                        && scans.sequentialRows()
                                >= evidence.least((double) Math.max(LEAST_ROWS, ROWS_A_CALL * column.getValue())))
                .max(Map.Entry.comparingByValue())
                .map(column -> Opinion.found(message(
                        evidence,
                        table.column(column.getKey()).orElseThrow(),
                        60 * column.getValue() / span.seconds())))
                .orElseGet(() -> Opinion.well(evidence.history().covers(History.KEPT) && table.analyzed()));
    }

    private static Optional<Column> wantedIndex(Evidence evidence, Query query, Calls calls) {
        Reading.Table table = evidence.table();
        boolean served = columns(table, query.columns()).stream()
                .anyMatch(column -> column.indexed()
                        && (column.distinct() == 0
                                || column.distinct() >= SELECTIVE
                                || column.name().equals(evidence.subject().shardKey())));
        boolean fewRows = !query.summarizes() && 100.0 * calls.rows() <= (double) calls.calls() * table.rows();
        if (served || !(fewRows || query.summarizes())) {
            return Optional.empty();
        }
        // How much a range takes in shows only in the rows that come back.
        return mostSelective(table, query.equal())
                .or(() -> fewRows ? mostSelective(table, query.ranged()) : Optional.empty());
    }

    static Optional<Column> mostSelective(Reading.Table table, List<String> names) {
        return columns(table, names).stream()
                .filter(column -> column.distinct() >= SELECTIVE)
                .max(comparingLong(Column::distinct)
                        .thenComparing(comparing(Column::name).reversed()));
    }

    private static List<Column> columns(Reading.Table table, List<String> names) {
        return names.stream().flatMap(name -> table.column(name).stream()).toList();
    }

    private static String message(Evidence evidence, Column column, double callsAMinute) {
        Subject subject = evidence.subject();
        // PostgreSQL builds no index on a partitioned table concurrently.
        boolean concurrently = evidence.table().shards().stream()
                .noneMatch(shard -> shard.figures().partitioned());
        String where =
                concurrently ? "in each shard's _session database" : "with kubectl shard exec --table " + subject.id();
        return "queries pick its rows by " + column.name() + " " + Evidence.about(callsAMinute)
                + " times a minute, and scan shards from end to end to find them ("
                + Evidence.about(evidence.table().rows()) + " rows, "
                + Bytes.format(evidence.table().bytes()) + " in all): "
                + (subject.cluster().engine() == EngineName.Postgres ? where + ", " : "")
                + "run CREATE INDEX" + (concurrently ? " CONCURRENTLY" : "") + target(evidence, column);
    }

    private static String target(Evidence evidence, Column column) {
        return " ON " + evidence.subject().id() + " (" + column.quoted() + ")";
    }
}
