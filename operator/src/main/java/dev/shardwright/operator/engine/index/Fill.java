package dev.shardwright.operator.engine.index;

import dev.shardwright.operator.engine.Access;
import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Durability;
import dev.shardwright.operator.engine.Sql;
import dev.shardwright.operator.engine.index.Entries.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Gives every row's entry a new stamp, and then removes the entries with older ones. The relay sees to the rows that
 * change meanwhile. It goes on where the last attempt stopped.
 */
record Fill(Connections connections, Access access, Entries entries, Index index, long stamp) {
    private static final int BATCH = 5000;

    /** How long one snapshot is kept, unless finding the first row took a tenth of that. */
    private static final Duration SLICE = Duration.ofSeconds(5);

    /** Returns early if the index has been given up. */
    void run() {
        Definition definition = index.definition();
        for (Optional<Access.Piece> next = unread(); next.isPresent(); next = unread()) {
            if (!readSlice(next.get())) {
                return;
            }
        }
        for (Access.Piece piece : access.pieces(definition.entries())) {
            scan(piece, "SELECT digest, key FROM %s WHERE stamp < %d".formatted(piece.relation(), stamp), old -> {
                entries.remove(definition, old, stamp - 1);
                return true;
            });
        }
        entries.catalog()
                .execute(
                        "UPDATE shardwright.global_index SET state = 'Live', fill = NULL WHERE fill = ? AND state <> 'Lost'",
                        stamp);
    }

    private Optional<Access.Piece> unread() {
        Set<String> read = Set.copyOf(Sql.strings(
                entries.catalog(),
                "SELECT shard_group FROM shardwright.filled WHERE index = ? AND next_key IS NULL",
                index.id()));
        List<Access.Piece> pieces = access.pieces(index.definition().table());
        if (pieces.isEmpty()) {
            throw new Busy(index.definition().table() + " is no longer distributed");
        }
        return pieces.stream()
                .filter(piece -> !read.contains(piece.shardGroup()))
                .findFirst();
    }

    /** In the order of the shard key, the one thing about a row that neither an update nor a move changes unnoted. */
    private boolean readSlice(Access.Piece piece) {
        Definition definition = index.definition();
        String column = Sql.identifier(definition.column());
        String key = "base." + Sql.identifier(definition.shardKey());
        String from = entries.catalog()
                .select(
                        "SELECT ' AND ' || ? || ' >= ' || quote_literal(next_key) FROM shardwright.filled WHERE index = ? AND shard_group = ? AND next_key IS NOT NULL",
                        key,
                        index.id(),
                        piece.shardGroup())
                .mapTo(String.class)
                .findOne()
                .orElse("");
        var slice = new Slice(piece);
        boolean whole = scan(
                piece,
                "SELECT shardwright.digest(%s::text), %s FROM %s base WHERE %1$s IS NOT NULL%s ORDER BY %s"
                        .formatted(column, definition.keyAsText(), piece.relation(), from, key),
                slice::write);
        return whole ? record(piece, null) : slice.wanted;
    }

    /** What is read under one snapshot. */
    private final class Slice {
        private final Access.Piece piece;
        private final long start = System.nanoTime();
        private long end;
        private @Nullable String firstKey;
        private boolean wanted = true;

        Slice(Access.Piece piece) {
            this.piece = piece;
        }

        /** Whether to read on. */
        boolean write(List<Entry> batch) {
            if (firstKey == null) {
                firstKey = batch.getFirst().key();
                end = start + Math.max(SLICE.toNanos(), 10 * (System.nanoTime() - start));
            }
            entries.add(index.definition(), batch, stamp);
            String last = batch.getLast().key();
            wanted = record(piece, last);
            return wanted && (batch.size() < BATCH || last.equals(firstKey) || System.nanoTime() - end < 0);
        }
    }

    /** Whether this fill is still wanted. */
    private boolean record(Access.Piece piece, @Nullable String nextKey) {
        return entries.catalog().execute("""
                INSERT INTO shardwright.filled SELECT id, ?, ?::text FROM shardwright.global_index WHERE fill = ? AND state <> 'Lost' FOR SHARE
                ON CONFLICT (index, shard_group) DO UPDATE SET next_key = excluded.next_key""", piece.shardGroup(), nextKey, stamp) > 0;
    }

    /** Whether the reader took every batch of the query's entries. */
    private boolean scan(Access.Piece piece, String query, Predicate<List<Entry>> reader) {
        try (Handle node = connections.brief(piece.worker(), Connections.MAINTENANCE_DATABASE);
                Handle copier = connections.asCopier(piece.worker(), piece.database(), "shardwright fill")) {
            copier.execute("SET enable_sort = off");
            // A row that is not seen loses its entry, so no failover may bring it back.
            boolean whole =
                    Sql.inBatches(copier, query, BATCH, row -> new Entry(row.getString(1), row.getString(2)), batch -> {
                        Durability.await(node);
                        return reader.test(batch);
                    });
            Durability.await(node);
            return whole;
        }
    }
}
