package dev.shardwright.e2e;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.e2e.Rebalancing.Run;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Two workers become four, under a writer. Each engine's cluster has the machine to itself. */
class RebalanceBench {
    static final String SCHEMA = """
            CREATE TABLE accounts (id bigint PRIMARY KEY, balance bigint, padding text);
            CREATE TABLE history (id bigint PRIMARY KEY, n bigint, padding text)""";

    private static final Map<String, Integer> ROWS = Map.of("small", 64_000, "large", 1_700_000);
    private static final List<String> SIZES =
            List.of(System.getProperty("bench.sizes", "small,large").split(","));

    private final Map<String, List<Run>> runs = new HashMap<>();

    private List<Run> runs(String mover, String size) {
        return runs.computeIfAbsent(mover + "-" + size, unused -> new ArrayList<>());
    }

    @Test
    void run() throws SQLException, IOException {
        for (EngineName engine : EngineName.values()) {
            String mover = engine.name().toLowerCase(Locale.ROOT);
            try (var bench = new BenchShop(
                    engine,
                    32,
                    SCHEMA,
                    Manifests.distributed("accounts", "table: accounts, shardKey: id"),
                    Manifests.distributed("history", "table: history, shardKey: id, colocateWith: accounts"))) {
                measure(bench, mover);
            }
            for (String size : SIZES) {
                Rebalancing.report(mover + "-" + size, runs(mover, size), runs("baseline", size));
            }
            String largest = SIZES.getLast();
            Rebalancing.reportWorstWrite(mover, runs(mover, largest), runs("baseline", largest));
        }
    }

    static void load(BenchShop bench, int loaded, int rows) {
        bench.load("""
                INSERT INTO accounts SELECT id, 0, repeat(md5(id::text), 12) FROM generate_series(%d + 1::bigint, %d) id WHERE OWN;
                INSERT INTO history SELECT id, 0, padding FROM accounts WHERE id > %1$d""".formatted(loaded, rows));
        bench.load("VACUUM ANALYZE accounts, history");
    }

    private void measure(BenchShop bench, String mover) {
        int loaded = 0;
        boolean grown = false;
        for (String size : SIZES) {
            var rebalancing = new Rebalancing(bench, ROWS.get(size));
            load(bench, loaded, ROWS.get(size));
            loaded = ROWS.get(size);
            for (int round = 0; round < Rebalancing.ROUNDS; round++) {
                for (String each : mover.equals("citus") ? List.of("baseline", mover) : List.of(mover)) {
                    if (grown) {
                        rebalancing.byOperator(2);
                    }
                    runs(each, size).add(each.equals(mover) ? rebalancing.byOperator(4) : rebalancing.byCitus(4));
                    grown = true;
                }
            }
        }
    }
}
