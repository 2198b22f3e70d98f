package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** A writer that remembers what the database acknowledged. The table has no unique key that could hide a repeat. */
final class Ledger implements AutoCloseable {
    private static final AtomicLong IDS = new AtomicLong();

    // Without BEGIN, Citus commits pipelined statements one by one. The parent comes first, as a Citus cutover
    // locks them: the other order could deadlock with it.
    private static final String ENTRY = """
            BEGIN;
            UPDATE accounts SET entries = entries + 1 WHERE id = %1$d;
            INSERT INTO entries VALUES (%1$d, %2$d, 1);
            COMMIT""";

    private final Shop shop;
    private final List<String> databases;
    private final long firstId = IDS.get() + 1;
    private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final AtomicLong longestGap = new AtomicLong();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final CompletableFuture<Void> writer;

    Ledger(Shop shop) {
        this.shop = shop;
        this.databases = shop.engine()
                .databasesFor("accounts", LongStream.range(0, 100).boxed().toList());
        this.writer = CompletableFuture.runAsync(this::write, task -> new Thread(task).start());
        Kube.eventually(() -> assertThat(acknowledged).as("%s", errors).isNotEmpty());
    }

    private void write() {
        var sessions = new HashMap<String, Session>();
        long lastWrite = System.nanoTime();
        while (!stop.get()) {
            long id = IDS.incrementAndGet();
            String database = databases.get((int) (id % 100));
            try {
                sessions.computeIfAbsent(database, shop::connect).run(ENTRY.formatted(id % 100, id));
                acknowledged.add(id);
                long now = System.nanoTime();
                longestGap.accumulateAndGet(now - lastWrite, Math::max);
                lastWrite = now;
                pause(20);
            } catch (IllegalStateException e) {
                errors.add(e.getMessage());
                Optional.ofNullable(sessions.remove(database)).ifPresent(Session::close);
                pause(200);
            }
        }
        sessions.values().forEach(Session::close);
    }

    private static void pause(long milliseconds) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(milliseconds));
    }

    /** Returns once every account has been written to again. */
    void awaitProgress() {
        int before = acknowledged.size();
        Kube.eventually(() -> assertThat(acknowledged).as("%s", errors).hasSizeGreaterThan(before + 100));
    }

    /** The longest time between two acknowledged writes. */
    double longestGapSeconds() {
        return longestGap.get() / 1e9;
    }

    List<String> errors() {
        return errors;
    }

    /** Stops, and checks that each acknowledged write is there once, and each transaction whole. */
    @Override
    public void close() {
        int before = acknowledged.size();
        try {
            Kube.eventually(() ->
                    assertThat(acknowledged).as("writes go on: %s", errors).hasSizeGreaterThan(before));
        } finally {
            stop.set(true);
            writer.join();
        }
        Kube.eventually(() -> shop.sql("SELECT count(*) FROM entries"));
        List<Long> found = shop.sql("SELECT id FROM entries WHERE id >= " + firstId).stream()
                .map(Long::valueOf)
                .toList();
        assertThat(Set.copyOf(found)).hasSameSizeAs(found).containsAll(acknowledged);
        assertThat(shop.sql("SELECT sum(entries) FROM accounts")).isEqualTo(shop.sql("SELECT count(*) FROM entries"));
    }
}
