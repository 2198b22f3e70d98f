package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.KeySet;
import dev.shardwright.api.Rebalance;
import dev.shardwright.api.Step;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.engine.Catalog;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ReshardingTest {
    private static Sandbox of(KeySet... shards) {
        return new Sandbox(Fixtures.LIKE_POSTGRES, Rebalance.By.Size, List.of(shards));
    }

    private static Sandbox citus() {
        return new Sandbox(
                Fixtures.LIKE_CITUS, Rebalance.By.Size, List.of(KeySet.hashRange(0, 32), KeySet.hashRange(32, 64)));
    }

    @Property(tries = 150)
    void anySeriesOfEditsEndsWithEveryKeyInOneShardGroupAndInItsPool(@ForAll long seed) {
        var random = new Random(seed);
        int strategy = random.nextInt(4);
        Sandbox box = List.of(Sandbox.hashed(4), citus(), of(KeySet.ALL), of(KeySet.ALL))
                .get(strategy);
        for (int edit = 0; edit < 4; edit++) {
            var inEurope = new HashSet<String>();
            int shards = 1 + random.nextInt(20);
            box.declare(
                    switch (strategy) {
                        case 2 -> ranges(random, inEurope);
                        case 3 -> lists(random, inEurope);
                        default -> "strategy: Hash, shards: " + shards;
                    });
            box.tenants.removeIf(tenant -> random.nextBoolean());
            IntStream.range(0, random.nextInt(4))
                    .forEach(n -> box.place(
                            List.of("main", "eu", "vip").get(random.nextInt(3)),
                            random.nextBoolean(),
                            Sandbox.KEYS.get(random.nextInt(60))));
            box.settle();
            box.tenants.removeIf(tenant -> box.verdict(tenant).reason().equals("Conflict"));
            box.settle();

            var placed = new HashSet<String>();
            for (TenantPlacement tenant : box.tenants) {
                String key = tenant.getSpec().keys().getFirst();
                placed.add(key);
                assertThat(box.verdict(tenant).reason()).isEqualTo("Placed");
                assertThat(box.poolOf(key)).isEqualTo(tenant.getSpec().pool());
                assertThat(box.home(key).keys().single() || !tenant.getSpec().isolate())
                        .isTrue();
            }
            for (String key : Sandbox.KEYS) {
                assertThat(box.poolOf(key))
                        .as("the pool of %s", key)
                        .isIn(
                                inEurope.contains(key)
                                        ? List.of("eu")
                                        : placed.contains(key) ? List.of("main", "eu", "vip") : List.of("main", "eu"));
            }
            assertThat(box.verdict().reason())
                    .isIn(strategy < 2 ? List.of("Placed", "CannotMerge") : List.of("Placed"));
            assertThat(box.shardGroups).hasSizeGreaterThanOrEqualTo(strategy < 2 ? shards : 1);
        }
    }

    private static String ranges(Random random, Set<String> inEurope) {
        List<Integer> cuts = random.ints(random.nextInt(30), 1, 60)
                .distinct()
                .sorted()
                .boxed()
                .toList();
        var ranges = new ArrayList<String>();
        for (int n = 0; n <= cuts.size(); n++) {
            Integer from = n == 0 ? null : cuts.get(n - 1);
            Integer to = n == cuts.size() ? null : cuts.get(n);
            boolean european = random.nextInt(3) == 0;
            ranges.add("{from: %s, to: %s, pools: %s}"
                    .formatted(from, to, european ? "[eu]" : random.nextBoolean() ? "[main]" : null));
            if (european) {
                inEurope.addAll(Sandbox.KEYS.subList(from == null ? 0 : from, to == null ? 60 : to));
            }
        }
        return "strategy: Range, ranges: " + ranges;
    }

    private static String lists(Random random, Set<String> inEurope) {
        var lists = new ArrayList<>(List.of("{default: true}"));
        Sandbox.KEYS.subList(0, 30).stream()
                .filter(key -> random.nextBoolean())
                .collect(groupingBy(key -> random.nextInt(4)))
                .forEach((list, keys) -> {
                    lists.add("{values: %s, pools: %s}".formatted(keys, list == 0 ? "[eu]" : null));
                    inEurope.addAll(list == 0 ? keys : List.of());
                });
        return "strategy: List, lists: " + lists;
    }

    @Example
    void onlyAsManyShardsAreSplitAsItTakesAndLoweringMergesThemAgain() {
        Sandbox box = Sandbox.hashed(8);
        box.declare("strategy: Hash, shards: 11");
        assertThat(box.verdict().reason()).isEqualTo("AwaitingPlan");
        assertThat(box.settle()).extracting(Step::shardGroup).containsExactly("t/0", "t/1", "t/2");
        box.declare("strategy: Hash, shards: 2");
        assertThat(box.settle()).extracting(Step::type).containsExactly(Step.Type.Merge, Step.Type.Merge);
        assertThat(box.described()).containsExactlyInAnyOrder("hash % 2 = 0", "hash % 2 = 1");
    }

    @Example
    void shardsKeepInProportionToTheWorkersThatMayHoldThem() {
        Sandbox box = Sandbox.hashed(4);
        box.declare("strategy: Hash, shardsPerWorker: 3, pools: [eu]");
        box.settle();
        assertThat(box.shardGroups).hasSize(6).allMatch(group -> group.worker().startsWith("shop-eu"));
    }

    @Example
    void aLargeRangeSplitsAtItsMedianOutlastsTheSpecAndMergesOnceSmall() {
        Sandbox box = of(KeySet.range(null, "10"), KeySet.range("10", null));
        String ranges = "strategy: Range, ranges: [{to: 10}, {from: 10}]";
        box.declare(ranges + ", maxShardSize: 30Mi");
        box.settle();
        box.declare(ranges);
        assertThat(box.propose()).isEmpty();
        assertThat(box.described()).containsExactly("below 10", "10 to 35", "from 35");
        box.declare(ranges + ", maxShardSize: 30Mi, minShardSize: 5Mi");
        assertThat(box.propose()).isEmpty();
        box.deleted = Set.copyOf(Sandbox.KEYS);
        box.settle();
        assertThat(box.described()).containsExactly("below 10", "from 10");
    }

    @Example
    void aRangePastTheLastCopiesNoRows() {
        Sandbox box = of(KeySet.range("0", "10"));
        box.declare("strategy: Range, ranges: [{from: -5, to: 0}, {from: 0, to: 10}, {from: 10, to: 20}, {from: 20}]");
        assertThat(box.settle())
                .allMatch(step -> step.bytes() == 0 && step.reshard().newKeys());
        assertThat(box.described()).containsExactly("-5 to 0", "0 to 10", "10 to 20", "from 20");
    }

    @Example
    void boundsThatWouldLeaveRowsWithoutAShardAreRefusedAndPinTheirPools() {
        Sandbox box = of(KeySet.range(null, "10"), KeySet.range("10", null));
        box.declare("strategy: Range, pools: [vip], ranges: [{to: 10}, {from: 10}]");
        box.settle();
        Map.of(
                        "[{from: 0}]", "keep the outer bounds",
                        "[{to: 5}, {from: 6}]", "gap",
                        "[{to: five}, {from: five}]", "five is no value",
                        "[{to: 9}, {from: 9, to: 3}, {from: 3}]", "does not ascend")
                .forEach((ranges, cause) -> {
                    box.declare("strategy: Range, pools: [vip], ranges: " + ranges);
                    assertThat(box.verdict().message()).contains(cause);
                    assertThat(box.propose()).isEmpty();
                });
        Sandbox lists = of(KeySet.of(List.of("1", "2")));
        lists.declare("strategy: List, lists: [{values: [1]}]");
        assertThat(lists.verdict().message()).contains("add a default");
        lists.declare("strategy: List, lists: [{values: [1, 2, 3]}, {default: true}]");
        lists.settle();
        assertThat(lists.described()).containsExactlyInAnyOrder("1, 2, 3", "all keys except 1, 2, 3");
    }

    @Example
    void citusSplitsAwayFromItsSourceOrSaysThatWritesWaitAndNeverMerges() {
        Sandbox box = citus();
        box.declare("strategy: Hash, shards: 4");
        assertThat(box.settle())
                .hasSize(2)
                .allMatch(step -> !step.arrivals().containsKey(step.source()) && step.blocksWrites() == null);
        box.declare("strategy: Hash, shards: 2");
        assertThat(box.propose()).isEmpty();
        assertThat(box.verdict().message()).contains("Citus cannot merge", "engine Postgres");
        box.declare("strategy: Hash, pools: [vip]");
        box.settle();
        box.declare("strategy: Hash, pools: [vip], shards: 5");
        assertThat(box.propose()).singleElement().matches(Step::holdsWrites);
    }

    @Example
    void aRuleThatCannotBeMetIsReportedAndMovesNothing() {
        Sandbox box = Sandbox.hashed(2);
        box.declare("strategy: Hash, pools: [asia], shards: 4");
        assertThat(box.propose()).isEmpty();
        assertThat(box.verdict().message()).contains("no worker may hold", "asia");
        box.declare("strategy: Hash, pools: [main]");
        assertThat(box.verdict(box.place("eu", true, "1")).reason()).isEqualTo("Conflict");
        assertThat(box.verdict(box.place("main", true, "one")).reason()).isEqualTo("InvalidKey");
        assertThat(box.propose()).isEmpty();
    }

    @Example
    void tenantsStayInTheirPoolWhileTheyWaitTheirTurnOrAreInConflict() {
        Sandbox box = Sandbox.hashed(1);
        TenantPlacement many =
                box.place("main", true, Sandbox.KEYS.subList(0, 40).toArray(String[]::new));
        List<Step> steps = box.settle();
        assertThat(steps.getFirst().reshard().children())
                .extracting(child -> Math.round((double) child.bytes() / Sandbox.BYTES_PER_KEY))
                .startsWith(45L, 1L);
        box.declare("strategy: Hash, pools: [eu]");
        box.settle();
        assertThat(box.verdict(many).reason()).isEqualTo("Conflict");
        assertThat(box.verdict().reason()).isEqualTo("Conflict");
        assertThat(List.of(box.poolOf("0"), box.poolOf("59"))).containsExactly("main", "eu");
    }

    @Example
    void aRangeThatIsAddedElsewhereSupersedesNoSplit() {
        Sandbox box = of(KeySet.range("0", "10"));
        box.declare("strategy: Range, ranges: [{from: 0, to: 5}, {from: 5, to: 10}]");
        List<Step> steps = box.propose();
        box.declare("strategy: Range, ranges: [{from: 0, to: 5}, {from: 5, to: 10}, {from: 10}]");
        assertThat(Assumptions.check(steps, box.entry(steps), box.world()).broken())
                .isEmpty();
        box.declare("strategy: Range, ranges: [{from: 0, to: 10}]");
        assertThat(Assumptions.check(steps, box.entry(steps), box.world()).broken())
                .isPresent();
    }

    @Example
    void aNewRuleSupersedesAMoveThatWouldBreakIt() {
        Sandbox box = Sandbox.hashed(2);
        box.declare("strategy: Hash, pools: [eu]");
        List<Step> steps = box.propose();
        Catalog.PlanEntry entry = box.entry(steps);
        box.declare("strategy: Hash, pools: [main]");
        assertThat(Assumptions.check(steps, entry, box.world()).broken()).isPresent();
    }

    @Example
    void aFreedTenantGoesBackAndAnUnrelatedOneSupersedesNothing() {
        Sandbox box = Sandbox.hashed(2);
        box.place("vip", false, "07");
        List<Step> steps = box.propose();
        Catalog.PlanEntry entry = box.entry(steps);
        TenantPlacement other = box.place("nowhere", true, "8");
        assertThat(Assumptions.check(steps, entry, box.world()).broken()).isEmpty();
        assertThat(box.verdict(other).reason()).isEqualTo("NoAllowedWorker");
        box.tenants.remove(other);
        box.place("eu", true, "9");
        assertThat(Assumptions.check(steps, entry, box.world()).broken()).isPresent();
        box.settle();
        assertThat(box.described()).contains("hash % 2 = 1 except 7, 9", "7", "9");
        box.tenants.clear();
        box.settle();
        assertThat(box.described()).containsExactlyInAnyOrder("hash % 2 = 0", "hash % 2 = 1");
    }
}
