package dev.shardwright.e2e;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Single-key transactions through each engine's Service, by the same clients. Rounds alternate between the two. */
class RoutingBench {
    private static final int ROWS = 100_000;
    private static final int CLIENTS = Integer.getInteger("bench.clients", 8);
    private static final Duration ROUND = Duration.ofSeconds(8);
    private static final Map<String, String> CASES = new TreeMap<>(Map.of(
            "read", "SELECT balance FROM accounts WHERE id = ?",
            "write", "UPDATE accounts SET balance = balance + 1 WHERE id = ? RETURNING balance"));

    private static BenchShop start(EngineName engine) throws SQLException {
        return new BenchShop(
                engine,
                CLIENTS,
                """
                CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint NOT NULL, padding text);
                INSERT INTO accounts SELECT n, 0, repeat('x', 100) FROM generate_series(1, %d) n""".formatted(ROWS),
                Manifests.distributed("accounts", "table: accounts, shardKey: id"));
    }

    @Test
    void run() throws SQLException, IOException {
        try (BenchShop postgres = start(EngineName.Postgres);
                BenchShop citus = start(EngineName.Citus)) {
            for (var each : CASES.entrySet()) {
                var ours = new ArrayList<Double>();
                var baseline = new ArrayList<Double>();
                for (int round = 0; round < 5; round++) {
                    ours.add(rate(postgres, each.getValue()));
                    baseline.add(rate(citus, each.getValue()));
                }
                // The first two rounds open the connections, and warm the caches and the compiler.
                Results.report(each.getKey(), "transactions/s", ours.subList(2, 5), baseline.subList(2, 5));
            }
        }
    }

    private static double rate(BenchShop bench, String sql) {
        long end = System.nanoTime() + ROUND.toNanos();
        List<CompletableFuture<Long>> clients = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> transact(bench, sql, end), work -> new Thread(work).start()))
                .limit(CLIENTS)
                .toList();
        return clients.stream().mapToLong(CompletableFuture::join).sum() / (double) ROUND.toSeconds();
    }

    private static long transact(BenchShop bench, String sql, long end) {
        long done = 0;
        for (; System.nanoTime() < end; done++) {
            long key = 1 + ThreadLocalRandom.current().nextInt(ROWS);
            try (Connection connection = bench.connect(key);
                    PreparedStatement statement = connection.prepareStatement(sql)) {
                statement.setLong(1, key);
                if (!statement.executeQuery().next()) {
                    throw new AssertionError("the row " + key + " is missing");
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
        return done;
    }
}
