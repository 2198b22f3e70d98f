package dev.shardwright.router;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One hot key, written as {@code key#0}, {@code key#1} and so on, which hash to different shards. The rows of different
 * salts share no transaction, no unique key and no foreign key.
 */
public final class SaltedKey {
    private static final int MOST_SALTS = 1024;

    /** The statements of one transaction, which write {@code key} as their shard key. See {@link Router.Work}. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T run(Connection connection, String key) throws SQLException;
    }

    private final Router router;
    private final String table;
    /** The key itself, and then each salted one. */
    private final List<String> keys;

    SaltedKey(Router router, String table, String key, int salts) {
        if (salts < 1 || salts > MOST_SALTS) {
            throw new IllegalArgumentException("a key takes from 1 to " + MOST_SALTS + " salts, not " + salts);
        }
        this.router = router;
        this.table = table;
        this.keys = Stream.concat(Stream.of(key), IntStream.range(0, salts).mapToObj(salt -> key + "#" + salt))
                .toList();
    }

    /** As {@link Router#transaction}, under a salt that is drawn at random. */
    public <T extends @Nullable Object> T transaction(Work<T> work) throws SQLException {
        String key = keys.get(ThreadLocalRandom.current().nextInt(1, keys.size()));
        return router.transaction(table, key, connection -> work.run(connection, key));
    }

    /** For {@code WHERE key = ANY (?)}. The key itself is among them, for the rows from before it was salted. */
    public Object keys() {
        return keys.toArray(String[]::new);
    }

    /** Queries on just the shards that hold any of {@link #keys()}. */
    public Scatter gather() {
        return router.scatter(table, keys);
    }
}
