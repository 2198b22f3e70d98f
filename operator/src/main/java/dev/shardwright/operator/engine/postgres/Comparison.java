package dev.shardwright.operator.engine.postgres;

import static java.util.Objects.requireNonNull;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Parallel;
import dev.shardwright.operator.engine.Sql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/**
 * Proves that a move's targets have exactly what its sources have.
 *
 * @param readers a copier's session on the source of each feed
 */
record Comparison(Move move, Cargo cargo, List<Source> sources, Map<Move.Feed, Handle> readers) {
    private static final String UNDIVIDED = PostgresEngine.sql("undivided");

    /** The catalog's word for it may be older than the freeze. */
    void requireOneSchema() {
        if (move.merges() && differ(source -> Upkeep.definitions(source.handle(), null))) {
            throw new Busy("the shards' schemas differ");
        }
    }

    /** Every target gets the template's copy of a table that has no shard key, so a split would repeat its rows, and a merge lose some. */
    void requireDivisible() {
        if (!move.reshards()) {
            return;
        }
        for (Source source : sources) {
            Handle reader = readerOf(source.shard());
            for (String table : Sql.strings(source.handle(), UNDIVIDED)) {
                if (!Sql.verbatimValue(reader, "SELECT 1 FROM ONLY " + table + " LIMIT 1")
                        .isEmpty()) {
                    throw new IllegalStateException(
                            table + " has rows on " + source.shard().name()
                                    + " but is not distributed, so they would be repeated or lost. Declare it with colocateWith or, if any"
                                    + " shard's copy will do, run COMMENT ON TABLE " + table
                                    + " IS 'shardwright: keep any copy' on every shard");
                }
            }
        }
        if (move.merges()
                && differ(source ->
                        Sql.strings(source.handle(), "SELECT id || finished FROM shardwright.applied ORDER BY 1"))) {
            throw new IllegalStateException(
                    "a script has run on only some of these shards: run kubectl shard exec again to finish it");
        }
    }

    private boolean differ(Function<Source, Object> question) {
        return Set.copyOf(Parallel.map(sources, question)).size() > 1;
    }

    /**
     * Clients wait only while a snapshot is opened on each side.
     *
     * @param checkers a copier's session on each target
     */
    void run(Hold hold, List<Handle> checkers) {
        List<Handle> from = move.sources().stream().map(this::readerOf).toList();
        String copies = String.join(", ", Sql.strings(from.getFirst(), "SELECT relid::text FROM shardwright.copy"));
        hold.run(() -> openSnapshots(from, copies, hold.replication(), checkers));
        List<Handle> sides = Stream.concat(from.stream(), checkers.stream()).toList();
        List<List<Rows.Checksum>> divided = Parallel.map(sides, side -> checksums(cargo.divided(), side));
        List<List<Rows.Checksum>> repeated = Parallel.map(sides, side -> checksums(cargo.repeated(), side));
        sides.forEach(side -> side.execute("COMMIT"));

        requireSame(
                cargo.divided(),
                total(divided.subList(0, from.size())),
                total(divided.subList(from.size(), sides.size())));
        repeated.subList(from.size(), sides.size())
                .forEach(copy -> requireSame(cargo.repeated(), repeated.getFirst(), copy));
    }

    /** No pause stops changes to the reference tables, so a lock on their copies does. */
    private static void openSnapshots(
            List<Handle> from, String copies, Replication replication, List<Handle> checkers) {
        try {
            for (Handle reader : from) {
                reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
                Sql.verbatim(
                        reader,
                        "SAVEPOINT held; SET LOCAL statement_timeout = 200; "
                                + (copies.isEmpty() ? "" : "LOCK " + copies + " IN SHARE MODE; ") + "SELECT");
            }
            replication.requireCaughtUp();
        } catch (Busy | JdbiException e) {
            from.forEach(reader -> reader.execute("ROLLBACK"));
            throw Failure.of(e).passing() ? new Busy("its copy to keep up with the writes") : e;
        }
        checkers.forEach(checker -> Sql.verbatim(checker, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT"));
        from.forEach(reader -> reader.execute("ROLLBACK TO held"));
    }

    private Handle readerOf(Shard source) {
        return requireNonNull(readers.get(move.feedsOf(source).getFirst()));
    }

    private static List<Rows.Checksum> checksums(List<Rows> tables, Handle side) {
        return tables.stream().map(rows -> rows.checksum(side)).toList();
    }

    private static List<Rows.Checksum> total(List<List<Rows.Checksum>> shards) {
        return IntStream.range(0, shards.getFirst().size())
                .mapToObj(table -> shards.stream()
                        .map(shard -> shard.get(table))
                        .reduce(Rows.Checksum::plus)
                        .orElseThrow())
                .toList();
    }

    private static void requireSame(List<Rows> tables, List<Rows.Checksum> source, List<Rows.Checksum> copy) {
        firstDifference(tables, source, copy).ifPresent(table -> {
            throw new IllegalStateException(
                    "the copy of " + table + " has another checksum than its source, which is kept");
        });
    }

    private static Optional<String> firstDifference(
            List<Rows> tables, List<Rows.Checksum> one, List<Rows.Checksum> other) {
        return IntStream.range(0, tables.size())
                .filter(table -> !one.get(table).equals(other.get(table)))
                .mapToObj(table -> tables.get(table).table())
                .findFirst();
    }
}
