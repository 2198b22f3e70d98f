package dev.shardwright.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwright.router.LiveIndexes.Index;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a table's rows by a column other than its shard key. It uses the column's GlobalIndex while that keeps up, and
 * otherwise asks every shard.
 */
public final class Lookup {
    /** More keys than this are on most shards anyway. */
    private static final int MOST_KEYS = 1000;

    private final Router router;
    private final LiveIndexes indexes;
    private final String table;
    private final String column;

    Lookup(Router router, LiveIndexes indexes, String table, String column) {
        this.router = router;
        this.indexes = indexes;
        this.table = table;
        this.column = column;
    }

    /** Exactly the committed rows that have this value, in no order. The mapper sees all of their columns. */
    public <T extends @Nullable Object> List<T> find(Object value, Scatter.RowMapper<T> mapper) throws SQLException {
        return find(indexes.exact(table, column), value, mapper);
    }

    /** The same without waiting for the index, and so perhaps without the rows that are newer than its maxLag. */
    public <T extends @Nullable Object> List<T> findWithoutWaiting(Object value, Scatter.RowMapper<T> mapper)
            throws SQLException {
        return find(indexes.recent(table, column), value, mapper);
    }

    private <T extends @Nullable Object> List<T> find(Optional<Index> index, Object value, Scatter.RowMapper<T> mapper)
            throws SQLException {
        String query = "SELECT * FROM %s WHERE %s = ?".formatted(router.qualified(table), identifier(column));
        Optional<UUID> digest = index.flatMap(known -> digest(known.valueType(), value));
        if (digest.isEmpty()) {
            return router.scatter(table).list(query, mapper, value);
        }
        Index usable = index.orElseThrow();
        List<Object> keys = router.query(
                usable.entries(),
                digest.get(),
                "SELECT key::%s FROM %s WHERE digest = ? LIMIT %d"
                        .formatted(usable.keyType().sql(), usable.entries(), MOST_KEYS + 1),
                row -> usable.keyType().read(row, 1),
                digest.get());
        if (keys.size() == 1) {
            return router.query(
                    table,
                    keys.getFirst(),
                    query + " AND " + identifier(usable.shardKey()) + " = ?",
                    mapper,
                    value,
                    keys.getFirst());
        }
        if (keys.size() > MOST_KEYS) {
            return router.scatter(table).list(query, mapper, value);
        }
        return router.scatter(table, keys)
                .list(
                        query
                                + " AND %s IN (%s)"
                                        .formatted(
                                                identifier(usable.shardKey()),
                                                String.join(", ", Collections.nCopies(keys.size(), "?"))),
                        mapper,
                        Stream.concat(Stream.of(value), keys.stream()).toArray());
    }

    /** As shardwright.digest makes it. Only the shards can say what a value of another class is equal to. */
    static Optional<UUID> digest(String type, Object value) {
        if (!KeyType.named(type).takes(value)) {
            return Optional.empty();
        }
        try {
            var hash = ByteBuffer.wrap(
                    MessageDigest.getInstance("SHA-256").digest(value.toString().getBytes(UTF_8)));
            return Optional.of(new UUID(hash.getLong(), hash.getLong()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
