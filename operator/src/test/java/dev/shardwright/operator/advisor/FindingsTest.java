package dev.shardwright.operator.advisor;

import static dev.shardwright.operator.advisor.Simulation.SHARDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Finding;
import dev.shardwright.operator.engine.Statistics.Counters;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FindingsTest {
    private static final String BY_EMAIL = "SELECT * FROM orders WHERE email = $1";

    private final Simulation orders = new Simulation();

    private String message() {
        return orders.findings.getFirst().message();
    }

    @Test
    void aKeyWithFewValuesIsNotAlsoCalledSkewed() {
        orders.shards.forEach(shard -> shard.keys = 1);
        orders.shards.getFirst().heaviest = 60_000_000;
        assertThat(orders.look()).containsExactly("FewKeyValues");
        assertThat(message()).contains("tenant has only 8 values", "about 80,000,000 rows");
    }

    @Test
    void listedKeysMayBeFew() {
        orders.strategy = "List";
        orders.shards.forEach(shard -> shard.keys = 1);
        assertThat(orders.look()).isEmpty();
    }

    @Test
    void skewStandsNearItsThresholdAndWhileStatisticsAreMissing() {
        Simulation.Shard shard = orders.shards.get(3);
        shard.rows = 30_000_000;
        shard.heaviest = 24_000_000;
        assertThat(orders.look()).isEmpty();
        shard.heaviest = 26_000_000;
        assertThat(orders.look()).containsExactly("SkewedKey");
        assertThat(message()).contains("26%", "public.orders/3");
        shard.heaviest = 24_000_000;
        assertThat(orders.look()).containsExactly("SkewedKey");
        shard.heaviest = 0;
        shard.analyzed = false;
        assertThat(orders.look()).containsExactly("SkewedKey");
        shard.analyzed = true;
        assertThat(orders.look()).isEmpty();
    }

    @Test
    void writesToTheLastRangeWithRowsHaveToLast() {
        orders.strategy = "Range";
        orders.shards.get(7).rows = 0;
        orders.look();
        assertThat(orders.during(2, () -> orders.insert(6, 6000))).isEmpty();
        assertThat(orders.during(1, () -> orders.insert(6, 6000))).containsExactly("LastShardTakesWrites");
        assertThat(message()).contains("100%", "about 20 a second", "public.orders/6");
        assertThat(orders.during(6, () -> orders.insert(2, 6000))).isEmpty();
    }

    @Test
    void scansNameTheIndexAndEndWithIt() {
        orders.askAll("SELECT * FROM orders WHERE state = $1 AND email = $2", 30, 30, true);
        assertThat(orders.look()).containsExactly("SequentialScans");
        assertThat(message()).endsWith("CREATE INDEX CONCURRENTLY ON public.orders (email)");
        orders.indexed = Set.of("email");
        assertThat(orders.lookAfter(Duration.ofSeconds(1))).isEmpty();
    }

    @Test
    void scansThatNoIndexWouldSpareAreLeftAlone() {
        assertThat(orders.during(4, () -> {
                    orders.askAll("SELECT count(*) FROM orders", 30, 30, true);
                    orders.askAll("SELECT * FROM orders WHERE state = $1", 30, 30, true);
                    orders.askAll("SELECT count(*) FROM orders WHERE created_at > $1", 30, 30, true);
                }))
                .isEmpty();
    }

    @Test
    void aFrequentLookUpOnEveryShardGetsAGlobalIndex() {
        orders.askAll(BY_EMAIL, 600, 600, false);
        assertThat(orders.look()).containsExactly("AsksEveryShard");
        assertThat(message()).contains("by email", "8 shards", "about 120 times a minute");
        assertThat(orders.findings.getFirst().manifest())
                .contains("\"kind\":\"GlobalIndex\"", "\"name\":\"orders-by-email\"")
                .contains("{\"cluster\":\"shop\",\"column\":\"email\",\"distributedTable\":\"orders\"}");
        assertThat(orders.during(History.KEPT, () -> {})).isEmpty();
    }

    @Test
    void theApplicationsOwnScatterIsToldFromRoutedQueries() {
        IntStream.range(0, SHARDS).forEach(shard -> orders.ask(shard, BY_EMAIL, 2000, 2000));
        assertThat(orders.look()).isEmpty();
        orders.during(History.KEPT, () -> {});
        IntStream.range(0, SHARDS).forEach(shard -> orders.ask(shard, BY_EMAIL, 2000, 250));
        assertThat(orders.look()).containsExactly("AsksEveryShard");
    }

    @Test
    void growthHasToLastAndEndsWithRetention() {
        orders.look();
        assertThat(orders.during(History.KEPT - 1, () -> orders.insert(0, 100_000)))
                .isEmpty();
        assertThat(orders.during(1, () -> orders.insert(0, 100_000))).containsExactly("FastGrowth");
        assertThat(message()).contains("2.7 GiB a day", "column: created_at");
        orders.retained = true;
        assertThat(orders.look()).isEmpty();
    }

    @Test
    void aTableThatTheApplicationPrunesMayGrow() {
        orders.shards.getFirst().counters = new Counters(9_000_000, 8_000_000, 0, 0, 0);
        assertThat(orders.during(9, () -> orders.insert(0, 100_000))).isEmpty();
    }

    @Test
    void askingOftenDoesNotMakeALoadSeemLasting() {
        orders.strategy = "Range";
        for (int n = 0; n < 20; n++) {
            orders.insert(7, 100_000);
            assertThat(orders.lookAfter(Duration.ofSeconds(5))).isEmpty();
        }
    }

    @Test
    void figuresChangeOnceAMinuteAtMostAndNotAtRest() {
        orders.askAll(BY_EMAIL, 6000, 6000, false);
        orders.look();
        List<Finding> first = orders.findings;
        orders.askAll(BY_EMAIL, 6000, 6000, false);
        orders.lookAfter(Duration.ofSeconds(30));
        assertThat(orders.findings).isEqualTo(first);
        orders.during(2, () -> {});
        assertThat(orders.findings).isEqualTo(first);
        orders.during(1, () -> orders.askAll(BY_EMAIL, 60_000, 60_000, false));
        assertThat(orders.findings).hasSize(1).isNotEqualTo(first);
    }

    @Property(seed = "1", tries = 40)
    void aHealthyTableNeverHasAFinding(@ForAll long seed) {
        var random = new Random(seed);
        var table = new Simulation();
        table.strategy = random.nextBoolean() ? "Hash" : "Range";
        for (int look = 0; look < 20; look++) {
            for (int shard = 0; shard < SHARDS; shard++) {
                int calls = 1000 + random.nextInt(50);
                table.insert(shard, random.nextInt(3000));
                table.ask(shard, "SELECT * FROM orders WHERE tenant = $1 AND email = $2", calls, 10);
                table.ask(shard, BY_EMAIL, calls, calls);
            }
            table.askAll("SELECT state, count(*) FROM orders GROUP BY state", random.nextInt(20), 60, true);
            if (look == 10) {
                table.insert(SHARDS - 1, 5_000_000);
            }
            disturb(table, random);
            assertThat(table.look()).isEmpty();
        }
    }

    @Property(seed = "2", tries = 40)
    void aSmallTableNeverHasAFinding(@ForAll long seed) {
        var random = new Random(seed);
        var table = new Simulation();
        table.strategy = "Range";
        for (int look = 0; look < 10; look++) {
            table.insert(SHARDS - 1, 100_000);
            table.askAll(BY_EMAIL, 1 + random.nextInt(9000), 1, true);
            for (Simulation.Shard shard : table.shards) {
                shard.bytes = random.nextLong(Reading.LARGE_BYTES / SHARDS);
                shard.keys = 1;
            }
            assertThat(table.look()).isEmpty();
        }
    }

    @Property(seed = "3", tries = 40)
    void findingsOutlastResetsMovesOutagesAndRestarts(@ForAll long seed) {
        var random = new Random(seed);
        var table = new Simulation();
        table.strategy = "Range";
        table.shards.forEach(shard -> shard.keys = 1);
        Runnable work = () -> {
            table.insert(SHARDS - 1, 100_000 + random.nextInt(100_000));
            table.askAll(BY_EMAIL, 600 + random.nextInt(600), 600, true);
        };
        List<String> all = table.during(History.KEPT + 1, work);
        assertThat(all).hasSize(5);
        for (int look = 0; look < 30; look++) {
            work.run();
            disturb(table, random);
            assertThat(table.look()).isEqualTo(all);
        }
    }

    @Property(seed = "4", tries = 300)
    void anyColumnGetsAValidResourceName(@ForAll String column) {
        assertThat(ScatterRule.name("2024.orders", column)).matches("[a-z][-a-z0-9]{0,48}[a-z0-9]");
        assertThat(ScatterRule.name("orders", column)).matches("[a-z][-a-z0-9]{0,48}[a-z0-9]");
    }

    private static void disturb(Simulation table, Random random) {
        table.reachable = true;
        switch (random.nextInt(12)) {
            case 0 -> table.resetStatistics();
            case 1 -> table.move(random.nextInt(SHARDS));
            case 2 -> table.restartOperator();
            case 3 -> table.reachable = false;
            default -> {}
        }
    }
}
