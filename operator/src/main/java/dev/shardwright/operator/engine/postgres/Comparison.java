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
    /** The comment by which the application lets a merge keep just one shard's rows of a table. */
    private static final String ANY_COPY = "shardwright: keep any copy";

    /** The catalog's word for it may be older than the freeze. */
    void requireOneSchema() {
        if (move.merges()
                && Set.copyOf(Parallel.map(sources, source -> Upkeep.definitions(source.handle(), null)))
                                .size()
                        > 1) {
            throw new Busy("the shards' schemas differ");
        }
    }

    /** A merge keeps one copy of each table that is neither distributed nor a reference table, so all have to agree. */
    void requireOneCopy(String timeout) {
        if (!move.merges()) {
            return;
        }
        List<String> exempt = Sql.strings(sources.get(0).handle(), """
                SELECT relid FROM shardwright.copy
                UNION ALL SELECT objoid FROM pg_description WHERE classoid = 'pg_class'::regclass AND strpos(description, ?) > 0""", ANY_COPY);
        List<Rows> local = cargo.repeated().stream()
                .filter(rows -> !exempt.contains(rows.table()))
                .map(rows -> rows.table().equals("shardwright.applied")
                        ? new Rows(rows.table(), "id, finished", null)
                        : rows)
                .toList();
        List<List<Rows.Checksum>> sums = Parallel.map(sourceReaders(), reader -> {
            reader.execute("SELECT set_config('statement_timeout', ?, false)", timeout);
            List<Rows.Checksum> own = checksums(local, reader);
            reader.execute("RESET statement_timeout");
            return own;
        });
        for (List<Rows.Checksum> other : sums) {
            firstDifference(local, sums.get(0), other).ifPresent(table -> {
                throw new IllegalStateException(
                        table + " is not distributed and differs between the shards, so a merge would lose rows."
                                + " Make it alike, or distribute it; for a migration tool's history, run COMMENT ON TABLE "
                                + table + " IS '" + ANY_COPY + "' on every shard");
            });
        }
    }

    /**
     * Clients wait only while a snapshot is opened on each side.
     *
     * @param checkers a copier's session on each target
     */
    void run(Hold hold, List<Handle> checkers) {
        List<Handle> from = sourceReaders();
        String copies = String.join(", ", Sql.strings(from.get(0), "SELECT relid::text FROM shardwright.copy"));
        hold.run(() -> {}, () -> openSnapshots(from, copies, hold.replication(), checkers));
        List<Handle> sides = Stream.concat(from.stream(), checkers.stream()).toList();
        List<List<Rows.Checksum>> divided = Parallel.map(sides, side -> checksums(cargo.divided(), side));
        List<List<Rows.Checksum>> repeated = Parallel.map(sides, side -> checksums(cargo.repeated(), side));
        sides.forEach(side -> side.execute("COMMIT"));

        requireSame(
                cargo.divided(),
                total(divided.subList(0, from.size())),
                total(divided.subList(from.size(), sides.size())));
        repeated.subList(from.size(), sides.size())
                .forEach(copy -> requireSame(cargo.repeated(), repeated.get(0), copy));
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

    private List<Handle> sourceReaders() {
        return move.sources().stream()
                .map(source -> requireNonNull(readers.get(move.feedsOf(source).get(0))))
                .toList();
    }

    private static List<Rows.Checksum> checksums(List<Rows> tables, Handle side) {
        return tables.stream().map(rows -> rows.checksum(side)).toList();
    }

    private static List<Rows.Checksum> total(List<List<Rows.Checksum>> shards) {
        return IntStream.range(0, shards.get(0).size())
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
