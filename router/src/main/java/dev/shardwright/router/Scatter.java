package dev.shardwright.router;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Read-only queries on all shards of a colocation group, in parallel. If a shard fails, so does the query. The shards
 * share no snapshot.
 *
 * <p>The aggregates take a query of one column, and return null where SQL's would.
 */
public final class Scatter {
    /** Turns the current row into a value. It runs on many threads at once. */
    @FunctionalInterface
    public interface RowMapper<T extends @Nullable Object> {
        T map(ResultSet row) throws SQLException;
    }

    /** The shards to ask, by the router's map as it is now. */
    interface Shards {
        Gather.Audience now() throws SQLException;
    }

    private record Total(long count, BigDecimal sum) {}

    private final Router router;
    private final Shards shards;
    private final Pools pools;
    private final Executor threads;

    Scatter(Router router, Shards shards, Pools pools, Executor threads) {
        this.router = router;
        this.shards = shards;
        this.pools = pools;
        this.threads = threads;
    }

    /** Every shard's rows, in no order, as they arrive. Close it. If a shard fails, reading throws {@link ShardException}. */
    public <T extends @Nullable Object> Stream<T> stream(String sql, RowMapper<T> mapper, @Nullable Object... arguments)
            throws SQLException {
        return stream(shards.now(), sql, mapper, arguments);
    }

    private <T extends @Nullable Object> Stream<T> stream(
            Gather.Audience asked, String sql, RowMapper<T> mapper, @Nullable Object[] arguments) {
        var gather = new Gather<>(pools, asked, sql, mapper, arguments);
        gather.start(threads);
        return StreamSupport.stream(gather, false).onClose(gather::close);
    }

    <T extends @Nullable Object> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... arguments)
            throws SQLException {
        return collect(sql, mapper, arguments, Stream::toList);
    }

    /** The first rows in this order. End the query with the same ORDER BY and LIMIT, so that no shard sends more. */
    public <T> List<T> top(
            int limit, Comparator<? super T> order, String sql, RowMapper<T> mapper, @Nullable Object... arguments)
            throws SQLException {
        return collect(sql, mapper, arguments, rows -> {
            var best = new PriorityQueue<T>(order.reversed());
            rows.forEach(row -> {
                best.add(row);
                if (best.size() > limit) {
                    best.remove();
                }
            });
            return best.stream().sorted(order).toList();
        });
    }

    /** How many rows a query has, of any columns. */
    public long count(String sql, @Nullable Object... arguments) throws SQLException {
        return collect(
                "SELECT count(*) FROM " + subquery(sql),
                row -> row.getLong(1),
                arguments,
                counts -> counts.reduce(0L, Long::sum));
    }

    public @Nullable BigDecimal sum(String sql, @Nullable Object... arguments) throws SQLException {
        Total total = total(sql, arguments);
        return total.count() == 0 ? null : total.sum();
    }

    /** Of all rows, not of the shards' averages. */
    public @Nullable BigDecimal average(String sql, @Nullable Object... arguments) throws SQLException {
        Total total = total(sql, arguments);
        return total.count() == 0
                ? null
                : total.sum().divide(BigDecimal.valueOf(total.count()), MathContext.DECIMAL128);
    }

    public <T> @Nullable T min(Class<T> type, String sql, @Nullable Object... arguments) throws SQLException {
        return first("ASC", type, sql, arguments);
    }

    public <T> @Nullable T max(Class<T> type, String sql, @Nullable Object... arguments) throws SQLException {
        return first("DESC", type, sql, arguments);
    }

    private Total total(String sql, @Nullable Object[] arguments) throws SQLException {
        return collect(
                select("count(value), coalesce(sum(value), 0)", sql),
                row -> new Total(row.getLong(1), row.getBigDecimal(2)),
                arguments,
                totals -> totals.reduce(
                        new Total(0, BigDecimal.ZERO),
                        (one, other) ->
                                new Total(one.count() + other.count(), one.sum().add(other.sum()))));
    }

    /** A shard compares the shards' answers too, because only PostgreSQL knows the order of a collation or an enum. */
    private <T> @Nullable T first(String direction, Class<T> type, String sql, @Nullable Object[] arguments)
            throws SQLException {
        String firstOf = " WHERE value IS NOT NULL ORDER BY 1 " + direction + " LIMIT 1";
        List<String> firsts = collect(
                select("value::text", select("value", sql) + firstOf),
                row -> row.getString(1),
                arguments,
                Stream::toList);
        String merged =
                select("value", "(" + select("value", sql) + " LIMIT 0)" + " UNION ALL SELECT ?".repeat(firsts.size()))
                        + firstOf;
        try (Connection connection = pools.shard(shards.now().shards().getFirst());
                PreparedStatement statement = connection.prepareStatement(merged)) {
            bind(statement, arguments);
            for (int n = 0; n < firsts.size(); n++) {
                statement.setObject(arguments.length + n + 1, firsts.get(n), java.sql.Types.OTHER);
            }
            try (ResultSet row = statement.executeQuery()) {
                return row.next() ? row.getObject(1, type) : null;
            }
        }
    }

    private <T, R> R collect(
            String sql, RowMapper<T> mapper, @Nullable Object[] arguments, Function<Stream<T>, R> merge)
            throws SQLException {
        while (true) {
            Gather.Audience asked = shards.now();
            try (Stream<T> rows = stream(asked, sql, mapper, arguments)) {
                return merge.apply(rows);
            } catch (ShardException e) {
                if (e.failure().getCause() instanceof SQLException cause && Transaction.neverCommitted(cause)) {
                    router.refreshNow(e.failure());
                }
                if (asked.equals(shards.now())) {
                    throw e.failure();
                }
            }
        }
    }

    private static String select(String columns, String sql) {
        return "SELECT " + columns + " FROM " + subquery(sql) + " (value)";
    }

    /** The line break ends a comment that the query may end with. */
    private static String subquery(String sql) {
        return "(" + sql.stripTrailing().replaceFirst(";\\z", "") + "\n) AS query";
    }

    static void bind(PreparedStatement statement, @Nullable Object[] arguments) throws SQLException {
        for (int n = 0; n < arguments.length; n++) {
            statement.setObject(n + 1, arguments[n]);
        }
    }
}
