package dev.shardwright.router;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.Spliterators;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one query on many shards, and hands over their rows as they come. A slow reader slows the shards down. */
final class Gather<T extends @Nullable Object> extends Spliterators.AbstractSpliterator<T> implements AutoCloseable {
    private static final int SHARDS_AT_ONCE = 32;
    private static final int BATCH = 500;

    /** @param openAt see {@link ColocationGroup#openAt()} */
    record Audience(List<String> shards, OptionalLong openAt) {
        Audience(ColocationGroup group) {
            this(group.shards(), group.openAt());
        }
    }

    private final Pools pools;
    private final Audience audience;
    private final String sql;
    private final Scatter.RowMapper<T> mapper;
    private final @Nullable Object[] arguments;
    /** An empty batch says that a shard is done. */
    private final BlockingQueue<List<T>> batches = new ArrayBlockingQueue<>(SHARDS_AT_ONCE);

    private final Set<Statement> running = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private volatile boolean closed;
    private int unfinished;
    private Iterator<T> batch = Collections.emptyIterator();

    Gather(Pools pools, Audience audience, String sql, Scatter.RowMapper<T> mapper, @Nullable Object[] arguments) {
        super(Long.MAX_VALUE, 0);
        this.pools = pools;
        this.audience = audience;
        this.sql = sql;
        this.mapper = mapper;
        this.arguments = arguments;
    }

    void start(Executor threads) {
        List<String> shards = audience.shards();
        unfinished = shards.size();
        var waiting = new LinkedBlockingQueue<>(shards);
        for (int thread = 0; thread < Math.min(SHARDS_AT_ONCE, shards.size()); thread++) {
            threads.execute(() -> {
                for (String shard = waiting.poll(); shard != null && !closed; shard = waiting.poll()) {
                    read(shard);
                }
            });
        }
    }

    private void read(String shard) {
        try (Connection connection = pools.shard(shard)) {
            // Only in a transaction does the driver fetch in batches. A write could succeed on some shards alone.
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            if (audience.openAt().isPresent()) {
                requireWholeMap(connection, audience.openAt().getAsLong());
            }
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                running.add(statement);
                try {
                    fetch(statement);
                } finally {
                    running.remove(statement);
                }
            }
        } catch (SQLException e) {
            if (Transaction.neverCommitted(e)) {
                pools.refused(e);
            }
            fail(new ShardException(
                    new SQLException("on the shard " + shard + ": " + e.getMessage(), e.getSQLState(), e)));
        } catch (RuntimeException e) {
            fail(e);
        } catch (InterruptedException | Error e) {
            fail(new IllegalStateException("the shard " + shard + " was not read to its end", e));
        }
    }

    private static void requireWholeMap(Connection shard, long version) throws SQLException {
        try (Statement statement = shard.createStatement();
                ResultSet least = statement.executeQuery("SELECT least_map FROM shardwright.shard")) {
            if (least.next() && least.getLong(1) > version) {
                throw new SQLException("the table has got another shard since the map was read", "08004");
            }
        }
    }

    private void fetch(PreparedStatement statement) throws SQLException, InterruptedException {
        statement.setFetchSize(BATCH);
        Scatter.bind(statement, arguments);
        try (ResultSet rows = statement.executeQuery()) {
            List<T> next;
            do {
                next = new ArrayList<>();
                while (next.size() < BATCH && !closed && rows.next()) {
                    next.add(mapper.map(rows));
                }
            } while (offer(next) && !next.isEmpty());
        }
    }

    private boolean offer(List<T> next) throws InterruptedException {
        while (!closed) {
            if (batches.offer(next, 50, TimeUnit.MILLISECONDS)) {
                return true;
            }
        }
        return false;
    }

    private void fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
        while (!batch.hasNext()) {
            if (unfinished == 0) {
                return false;
            }
            RuntimeException failed = failure.get();
            if (failed != null || closed) {
                close();
                throw failed != null ? failed : new IllegalStateException("the stream is closed");
            }
            take();
        }
        action.accept(batch.next());
        return true;
    }

    private void take() {
        try {
            List<T> next = batches.poll(50, TimeUnit.MILLISECONDS);
            if (next != null) {
                batch = next.iterator();
                unfinished -= next.isEmpty() ? 1 : 0;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            fail(new IllegalStateException("interrupted while waiting for the shards", e));
        }
    }

    @Override
    public void close() {
        closed = true;
        for (Statement statement : running) {
            try {
                statement.cancel();
            } catch (SQLException e) {
                // Its thread ends at the next row all the same.
                fail(new ShardException(e));
            }
        }
    }
}
