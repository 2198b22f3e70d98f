package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.router.Router;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Updates a random account 200 times a second, whether or not the earlier updates have returned. */
final class Writer implements AutoCloseable {
    private static final long PERIOD = TimeUnit.SECONDS.toNanos(1) / 200;

    /** Runs work where a key can be written. */
    interface Client {
        int run(long key, Router.Work<Integer> work) throws SQLException;
    }

    private final ExecutorService clients = Executors.newFixedThreadPool(32);
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong worst = new AtomicLong();
    private final List<String> errors = new CopyOnWriteArrayList<>();

    /** @param change what to SET, in one of the rows from 1 up */
    Writer(Client client, String change, int rows) {
        String sql = "UPDATE accounts SET " + change + " WHERE id = ?";
        clock.scheduleAtFixedRate(
                () -> {
                    long due = System.nanoTime();
                    clients.execute(() ->
                            write(client, sql, 1 + ThreadLocalRandom.current().nextInt(rows), due));
                },
                0,
                PERIOD,
                TimeUnit.NANOSECONDS);
    }

    private void write(Client client, String sql, long key, long due) {
        try {
            int updated = client.run(key, connection -> {
                try (PreparedStatement update = connection.prepareStatement(sql)) {
                    update.setLong(1, key);
                    return update.executeUpdate();
                }
            });
            if (updated != 1) {
                errors.add("the row " + key + " is missing");
            }
        } catch (SQLException e) {
            errors.add(e.getMessage());
        }
        worst.accumulateAndGet(System.nanoTime() - due, Math::max);
    }

    /** Lets the connections open, and forgets how long that took. */
    void warmUp() {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(2));
        worst.set(0);
    }

    double worstMilliseconds() {
        return worst.get() / 1e6;
    }

    /** Fails if a write did. */
    @Override
    public void close() {
        clock.shutdown();
        Kube.eventually(() -> assertThat(clock.isTerminated()).isTrue());
        clients.shutdown();
        Kube.eventually(() -> assertThat(clients.isTerminated()).isTrue());
        assertThat(errors).isEmpty();
    }
}
