package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.shardwright.api.ShardClusterSpec;
import dev.shardwright.router.Router;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Writes to some keys of a table with the columns {@code id} and {@code note}, as an application would: through the
 * router, or to Citus's coordinator. No write may fail, and each is there exactly once in the end.
 */
final class KeyLedger implements AutoCloseable {
    private final Shop shop;
    private final String table;
    private final String column;
    private final Router router;
    private final Session coordinator;
    private final String prefix = UUID.randomUUID() + " ";
    private final List<String> acknowledged = new CopyOnWriteArrayList<>();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final CompletableFuture<Void> writer;
    private volatile boolean lookingUp;

    KeyLedger(Shop shop, String table, String column, Object... keys) throws SQLException {
        this.shop = shop;
        this.table = table;
        this.column = column;
        this.router = EngineProbe.ENGINE == ShardClusterSpec.EngineName.Citus
                ? null
                : Router.connect(
                        shop.namespace().secret("shop-app", "jdbc-uri"),
                        new Router.Settings(new Properties(), 2, Duration.ofMinutes(4)));
        this.coordinator = shop.connect();
        this.writer = CompletableFuture.runAsync(() -> write(keys), task -> new Thread(task).start());
        awaitProgress();
    }

    private void write(Object[] keys) {
        for (int n = 0; !stop.get(); n++) {
            Object key = keys[n % keys.length];
            String note = prefix + n;
            String id = run(
                    key, "INSERT INTO %s (%s, note) VALUES ('%s', 'open') RETURNING id".formatted(table, column, key));
            // It fails unless the row that was just written is found.
            run(
                    key,
                    "UPDATE %s SET note = '%s' WHERE %s = '%s' AND id = %s AND note = 'open' RETURNING id"
                            .formatted(table, note, column, key, id));
            acknowledged.add(key + "|" + note);
            if (lookingUp) {
                assertThat(lookUp(note)).containsExactly(id);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    private String run(Object key, String sql) {
        try {
            return (router == null
                            ? coordinator.run(sql)
                            : router.transaction(table, key, connection -> Session.rows(connection, sql)))
                    .getFirst();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** From now on, each write has to be found by its note at once. */
    void lookUpEachNote() {
        lookingUp = true;
    }

    private List<String> lookUp(String note) {
        try {
            return router == null
                    ? coordinator.run(
                            "SELECT id FROM shardwright.lookup(NULL::%s, 'note', '%s')".formatted(table, note))
                    : router.lookup(table, "note").find(note, row -> row.getString("id"));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    void awaitProgress() {
        int before = acknowledged.size();
        Kube.eventually(() ->
                assertThat(writer.isDone() || acknowledged.size() > before + 20).isTrue());
        assertThatCode(() -> writer.getNow(null)).doesNotThrowAnyException();
    }

    @Override
    public void close() {
        try (coordinator;
                router) {
            awaitProgress();
            stop.set(true);
            writer.join();
        }
        assertThat(shop.sql("SELECT %s, note FROM %s WHERE note = 'open' OR starts_with(note, '%s')"
                        .formatted(column, table, prefix)))
                .containsExactlyInAnyOrderElementsOf(acknowledged);
        assertThat(shop.sql("SELECT count(*) - count(DISTINCT id) FROM " + table))
                .as("ids that were given out twice")
                .containsExactly("0");
    }
}
