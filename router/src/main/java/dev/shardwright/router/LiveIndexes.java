package dev.shardwright.router;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Asks the coordinator which global indexes can be used. Callers share a question, as long as it is asked after they came. */
final class LiveIndexes {
    /** How long a caller waits, before it asks every shard instead. */
    private static final long PATIENCE_MILLIS = 2000;

    /** A caller that skips the wait asks no more often than this about an index that it cannot use. */
    private static final long RETRY_NANOS = Duration.ofSeconds(1).toNanos();

    /** @param goodUntil the {@link System#nanoTime()} until which it is within its maxLag */
    record Index(String entries, String valueType, String shardKey, KeyType keyType, long goodUntil) {}

    /** @param passed whether the indexes have all that was committed before the question */
    private record Answer(long askedAt, boolean passed, Map<List<String>, Index> byColumn) {}

    private final Pools pools;
    private final Executor threads;
    private final Object turn = new Object();
    private final AtomicReference<@Nullable CompletableFuture<Answer>> unasked = new AtomicReference<>();
    private volatile Answer last = new Answer(System.nanoTime() - RETRY_NANOS, false, Map.of());

    /** Whether the last caller waited in vain. Until the coordinator answers again, the next ones do not wait. */
    private volatile boolean away;

    LiveIndexes(Pools pools, Executor threads) {
        this.pools = pools;
        this.threads = threads;
    }

    /** The index, once it has passed this moment. */
    Optional<Index> exact(String table, String column) {
        return ask().filter(Answer::passed).map(answer -> answer.byColumn().get(List.of(table, column)));
    }

    /** The index, if it is within its maxLag. */
    Optional<Index> recent(String table, String column) {
        Optional<Index> known = recent(last, table, column);
        return known.isPresent() || System.nanoTime() - last.askedAt() < RETRY_NANOS
                ? known
                : ask().flatMap(answer -> recent(answer, table, column));
    }

    private static Optional<Index> recent(Answer answer, String table, String column) {
        return Optional.ofNullable(answer.byColumn().get(List.of(table, column)))
                .filter(index -> System.nanoTime() - index.goodUntil() < 0);
    }

    private Optional<Answer> ask() {
        var ours = new CompletableFuture<Answer>();
        CompletableFuture<Answer> earlier = unasked.compareAndExchange(null, ours);
        CompletableFuture<Answer> question = requireNonNullElse(earlier, ours);
        if (earlier == null) {
            threads.execute(() -> answer(ours));
        }
        try {
            return away ? Optional.empty() : Optional.of(question.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS));
        } catch (TimeoutException | ExecutionException e) {
            away = true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }

    private void answer(CompletableFuture<Answer> question) {
        synchronized (turn) {
            unasked.set(null);
            try (Connection coordinator = pools.shard(Pools.COORDINATOR)) {
                coordinator.setNetworkTimeout(Runnable::run, 5000);
                last = read(coordinator);
                away = false;
                question.complete(last);
            } catch (SQLException | RuntimeException e) {
                question.completeExceptionally(e);
            }
        }
    }

    private static Answer read(Connection coordinator) throws SQLException {
        long askedAt = System.nanoTime();
        try (PreparedStatement statement = coordinator.prepareStatement("""
                BEGIN ISOLATION LEVEL READ COMMITTED;
                SELECT shardwright.await_indexes();
                SELECT *, coalesce(extract(epoch FROM slack) * 1e9, 0)::bigint AS nanos FROM shardwright.live_index;
                COMMIT""")) {
            statement.execute();
            statement.getMoreResults();
            boolean passed =
                    statement.getResultSet().next() && statement.getResultSet().getBoolean(1);
            statement.getMoreResults();
            var byColumn = new HashMap<List<String>, Index>();
            for (ResultSet row = statement.getResultSet(); row.next(); ) {
                var index = new Index(
                        row.getString("entries"),
                        row.getString("value_type"),
                        row.getString("shard_key"),
                        KeyType.named(row.getString("key_type")),
                        askedAt + row.getLong("nanos"));
                for (String table : ShardMap.namesOf(row.getString("indexed_table"))) {
                    byColumn.put(List.of(table, row.getString("indexed_column")), index);
                }
            }
            return new Answer(askedAt, passed, byColumn);
        }
    }
}
