package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.router.Lookup;
import dev.shardwright.router.Router;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Global indexes against asking every shard, and Snowflake ids against a sequence. Rounds alternate between the two. */
class TablesBench {
    private static final int ROWS = 200_000;
    private static final Duration ROUND = Duration.ofSeconds(Integer.getInteger("bench.seconds", 3));
    /** By default, Citus logs in to its workers anew for most queries on all shards, which would flatter the index. */
    private static final String ONE_CONNECTION = "ALTER ROLE app SET citus.max_adaptive_executor_pool_size = 1;";

    private static final String SCHEMA = """
            CREATE TABLE accounts (id bigint PRIMARY KEY, email text NOT NULL, padding text);
            CREATE INDEX ON accounts (email);
            INSERT INTO accounts SELECT n, 'user' || n, repeat('x', 100) FROM generate_series(1, %d) n;
            CREATE TABLE snowflakes (account bigint, id bigint, PRIMARY KEY (account, id));
            CREATE TABLE serials (account bigint, id bigserial, PRIMARY KEY (account, id))""".formatted(ROWS);

    /** One client's call, for a random account. It returns how many rows it has found or written. */
    private interface Call {
        int run(long account) throws SQLException;
    }

    @ParameterizedTest
    @EnumSource
    void run(EngineName engine) throws SQLException, IOException {
        try (var bench = new BenchShop(
                engine,
                64,
                engine == EngineName.Citus ? ONE_CONNECTION + SCHEMA : SCHEMA,
                Manifests.distributed("accounts", "table: accounts, shardKey: id"),
                Manifests.distributed(
                        "snowflakes", "table: snowflakes, shardKey: account, colocateWith: accounts, snowflakeId: id"),
                Manifests.distributed("serials", "table: serials, shardKey: account, colocateWith: accounts"))) {
            String suffix = engine == EngineName.Citus ? "-citus" : "";
            compare("ids" + suffix, "inserts/s", 8, insert(bench, "snowflakes"), insert(bench, "serials"));

            bench.shop()
                    .namespace()
                    .apply(Manifests.resource(
                            "GlobalIndex", "by-email", "cluster: shop, distributedTable: accounts, column: email"));
            new IndexProbe(bench.shop(), "by-email", "accounts", "email", "id").awaitLive();
            if (engine == EngineName.Postgres) {
                throughTheRouter(bench.router());
            }

            String sql = engine == EngineName.Citus ? suffix : "-sql";
            Call everyShard = query(bench, "SELECT * FROM accounts WHERE email = ?");
            compare(
                    "lookup" + sql,
                    "look-ups/s",
                    8,
                    query(bench, "SELECT * FROM shardwright.lookup(NULL::accounts, 'email', ?, wait => false)"),
                    everyShard);
            compare(
                    "lookup-exact" + sql,
                    "look-ups/s",
                    32,
                    query(bench, "SELECT * FROM shardwright.lookup(NULL::accounts, 'email', ?)"),
                    everyShard);
            Results.report("index-lag" + suffix, "ms", List.of(lag(bench)), List.of(1000.0));
        }
    }

    private static void throughTheRouter(Router router) throws IOException {
        Lookup lookup = router.lookup("accounts", "email");
        Call everyShard = account -> {
            try (Stream<Long> rows = router.scatter("accounts").stream(
                    "SELECT * FROM accounts WHERE email = ?", row -> row.getLong(1), "user" + account)) {
                return rows.toList().size();
            }
        };
        compare(
                "lookup",
                "look-ups/s",
                8,
                account -> lookup.findWithoutWaiting("user" + account, row -> row.getLong(1))
                        .size(),
                everyShard);
        compare(
                "lookup-exact",
                "look-ups/s",
                32,
                account -> lookup.find("user" + account, row -> row.getLong(1)).size(),
                everyShard);
    }

    private static Call insert(BenchShop bench, String table) {
        return account -> bench.autocommit(
                account, connection -> update(connection, "INSERT INTO " + table + " (account) VALUES (?)", account));
    }

    private static int update(Connection connection, String sql, long account) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setLong(1, account);
            return statement.executeUpdate();
        }
    }

    private static Call query(BenchShop bench, String sql) {
        return account -> {
            try (Connection connection = bench.coordinator();
                    PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setString(1, "user" + account);
                return statement.executeQuery().next() ? 1 : 0;
            }
        };
    }

    private static void compare(String name, String unit, int clients, Call ours, Call baseline) throws IOException {
        var ourRates = new ArrayList<Double>();
        var baseRates = new ArrayList<Double>();
        // To open the connections, and to warm the caches and the compiler.
        rate(clients, baseline, ROUND.multipliedBy(4));
        rate(clients, ours, ROUND.multipliedBy(2));
        for (int round = 0; round < 3; round++) {
            ourRates.add(rate(clients, ours, ROUND));
            baseRates.add(rate(clients, baseline, ROUND));
        }
        Results.report(name, unit, ourRates, baseRates);
    }

    private static double rate(int clients, Call call, Duration time) {
        long start = System.nanoTime();
        long calls = start(clients, call, () -> System.nanoTime() - start < time.toNanos()).stream()
                .mapToLong(CompletableFuture::join)
                .sum();
        return calls * 1e9 / (System.nanoTime() - start);
    }

    private static List<CompletableFuture<Long>> start(int clients, Call call, BooleanSupplier more) {
        Supplier<Long> client = () -> {
            long done = 0;
            try {
                for (; more.getAsBoolean(); done++) {
                    assertThat(call.run(1 + ThreadLocalRandom.current().nextInt(ROWS)))
                            .isOne();
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            return done;
        };
        return Stream.generate(() -> CompletableFuture.supplyAsync(client, work -> new Thread(work).start()))
                .limit(clients)
                .toList();
    }

    /** The 99th percentile of how far behind the index is, while the indexed column is updated 1,000 times a second. */
    private static double lag(BenchShop bench) {
        long start = System.nanoTime();
        var due = new AtomicLong();
        List<CompletableFuture<Long>> writers = start(
                16,
                account -> bench.autocommit(
                        account,
                        connection ->
                                update(connection, "UPDATE accounts SET email = md5(email) WHERE id = ?", account)),
                () -> {
                    LockSupport.parkNanos(start + due.incrementAndGet() * 1_000_000 - System.nanoTime());
                    return due.get() < 30_000;
                });
        var lags = new ArrayList<Double>();
        try (Session coordinator = bench.shop().connect()) {
            while (!writers.stream().allMatch(CompletableFuture::isDone)) {
                lags.add(Double.valueOf(coordinator
                        .run("SELECT extract(epoch FROM shardwright.index_lag()) * 1000 FROM pg_sleep(0.02)")
                        .getFirst()));
            }
        }
        double rate = writers.stream().mapToLong(CompletableFuture::join).sum() * 1e9 / (System.nanoTime() - start);
        System.err.printf("index-lag: %.0f writes a second%n", rate);
        // Without the first five seconds, in which the relay warms up.
        List<Double> sorted = lags.stream().skip(lags.size() / 6).sorted().toList();
        return sorted.get(sorted.size() * 99 / 100);
    }
}
