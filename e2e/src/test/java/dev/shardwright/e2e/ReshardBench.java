package dev.shardwright.e2e;

import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.ShardClusterSpec.EngineName;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Splits under a writer, and a plan by load. */
class ReshardBench {
    private static final int ROWS = 560_000;
    private static final int WORKERS = 4;
    private static final int KEYS = 10_000;
    private static final double ZIPF_EXPONENT = 1.2;

    /** Onto other nodes than the source, or Citus would hang. */
    private static final String SPLITS = """
            SELECT format('SELECT citus_split_shard_by_split_points(%s, ARRAY[''%s''], %L, ''auto'')',
                          shardid, (shardminvalue::bigint + shardmaxvalue::bigint) / 2,
                          array_fill((SELECT min(nodeid) FROM pg_dist_node WHERE groupid NOT IN (0, placement.groupid)), '{2}'))
            FROM pg_dist_shard JOIN pg_dist_placement placement USING (shardid) WHERE logicalrelid = 'public.accounts'::regclass""";

    private static String accounts(int shards) {
        return Manifests.distributed("accounts", "table: accounts, shardKey: id, shards: " + shards);
    }

    private static BenchShop start(EngineName engine, int shards, int rows) throws SQLException {
        var bench = new BenchShop(
                engine,
                32,
                RebalanceBench.SCHEMA,
                accounts(shards),
                Manifests.distributed("history", "table: history, shardKey: id, colocateWith: accounts"));
        RebalanceBench.load(bench, 0, rows);
        return bench;
    }

    @Test
    void split() throws SQLException, IOException {
        var ours = new ArrayList<Rebalancing.Run>();
        var baseline = new ArrayList<Rebalancing.Run>();
        try (BenchShop bench = start(EngineName.Postgres, 8, ROWS)) {
            var rebalancing = new Rebalancing(bench, ROWS, bench::transaction);
            for (int round = 0; round < Rebalancing.ROUNDS; round++) {
                if (round > 0) {
                    rebalancing.byOperator(rebalancing.propose(accounts(8)));
                }
                ours.add(rebalancing.byOperator(rebalancing.propose(accounts(16))));
            }
        }
        for (int round = 0; round < Rebalancing.ROUNDS; round++) {
            try (BenchShop bench = start(EngineName.Citus, 8, ROWS);
                    Session coordinator = bench.shop().connectAsSuperuser(Shop.COORDINATOR)) {
                var rebalancing = new Rebalancing(bench, ROWS, bench::transaction);
                RebalancePlan unapproved = rebalancing.propose(accounts(16));
                baseline.add(rebalancing.timed(
                        unapproved, () -> coordinator.run(SPLITS).forEach(coordinator::run)));
            }
        }
        Rebalancing.report("split", ours, baseline);
        Rebalancing.reportWorstWrite("split", ours, baseline);
    }

    /** The baseline is a bound that no placement beats: an equal share, or else the hottest shard group's. */
    @Test
    void hotSpot() throws SQLException, IOException {
        double[] weights = IntStream.rangeClosed(1, KEYS)
                .mapToDouble(rank -> Math.pow(rank, -ZIPF_EXPONENT))
                .toArray();
        double[] cumulative = weights.clone();
        Arrays.parallelPrefix(cumulative, Double::sum);
        double total = cumulative[KEYS - 1];
        try (BenchShop bench = start(EngineName.Postgres, 32, KEYS)) {
            Shop shop = bench.shop();
            var probe = new PostgresProbe(shop);
            new Rebalancing(bench, KEYS).byOperator(WORKERS);
            shop.setRebalance("{\"loadWindowSeconds\": 20}");
            var stop = new AtomicBoolean();
            CompletableFuture<Void> reader = CompletableFuture.runAsync(
                    () -> readUntil(stop, bench, cumulative), work -> new Thread(work).start());
            // Until the window no longer has the catalog reads that follow a move.
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(60));
            shop.setRebalance("{\"by\": \"Load\"}");
            shop.shard("rebalance").succeeded();
            shop.run(shop.awaitPlan());
            stop.set(true);
            reader.join();

            List<String> homes = probe.databasesFor(
                    "accounts", LongStream.rangeClosed(1, KEYS).boxed().toList());
            var byShard = new HashMap<String, Double>();
            IntStream.range(0, KEYS)
                    .forEach(key -> byShard.merge(homes.get(key), 100 * weights[key] / total, Double::sum));
            List<String> shards = probe.shards("public.accounts");
            List<String> workers = probe.placements("public.accounts");
            var byWorker = new HashMap<String, Double>();
            byShard.forEach((shard, share) -> byWorker.merge(workers.get(shards.indexOf(shard)), share, Double::sum));
            Results.report(
                    "hot-spot",
                    "%",
                    List.of(Collections.max(byWorker.values())),
                    List.of(Math.max(100.0 / WORKERS, Collections.max(byShard.values()))));
        }
    }

    private static void readUntil(AtomicBoolean stop, BenchShop bench, double[] cumulative) {
        var random = new Random(1);
        while (!stop.get()) {
            long key = Math.abs(Arrays.binarySearch(cumulative, random.nextDouble() * cumulative[KEYS - 1]));
            try {
                bench.autocommit(
                        key,
                        connection -> Session.rows(connection, "SELECT balance FROM accounts WHERE id = " + key)
                                .size());
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
