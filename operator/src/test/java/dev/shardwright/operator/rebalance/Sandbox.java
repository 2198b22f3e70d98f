package dev.shardwright.operator.rebalance;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.DistributedTable;
import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.Rebalance;
import dev.shardwright.api.RebalancePlanSpec;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Step;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.api.TenantPlacementSpec;
import dev.shardwright.api.WorkerPool;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.cluster.Load;
import dev.shardwright.operator.engine.Catalog;
import dev.shardwright.operator.engine.Key;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import dev.shardwright.operator.kube.Verdict;
import dev.shardwright.operator.sharding.Directory;
import dev.shardwright.operator.table.Survey;
import dev.shardwright.operator.table.Wishes;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** One table whose keys are the numbers below 60, and a cluster that does at once what its plans say. */
final class Sandbox {
    static final List<String> KEYS =
            IntStream.range(0, 60).mapToObj(String::valueOf).toList();
    static final long BYTES_PER_KEY = 1 << 20;

    final List<Placement.Placed> shardGroups = new ArrayList<>();
    final List<TenantPlacement> tenants = new ArrayList<>();
    final DistributedTable table = new DistributedTable();
    final ShardCluster cluster;
    final Placement.Abilities abilities;
    Load load = Load.UNKNOWN;
    /** Keys that have no rows. */
    Set<String> deleted = Set.of();

    private int numbered;

    /** The pools main and eu have two workers each, and vip one that is dedicated. */
    Sandbox(Placement.Abilities abilities, Rebalance.By by, List<KeySet> shards) {
        this.abilities = abilities;
        List<WorkerPool> pools =
                List.of(Fixtures.pool("main", 2, false), Fixtures.pool("eu", 2, false), Fixtures.pool("vip", 1, true));
        cluster = Fixtures.cluster(
                pools,
                pools.stream()
                        .flatMap(pool -> pool.workerNames("shop").stream())
                        .toList(),
                new Rebalance(Rebalance.Approval.Manual, "10Gi", by, 300, 10, 4, 3, Rebalance.Verify.None, List.of()));
        shards.forEach(keys -> add(keys, Fixtures.worker(numbered % 2), false));
        table.setMetadata(Fixtures.metadata("t"));
        declare("strategy: Hash");
    }

    static Sandbox hashed(int shards) {
        return new Sandbox(
                Fixtures.LIKE_POSTGRES,
                Rebalance.By.Size,
                IntStream.range(0, shards).mapToObj(n -> KeySet.hash(shards, n)).toList());
    }

    private void add(KeySet keys, String worker, boolean automatic) {
        shardGroups.add(new Placement.Placed("t/" + numbered++, "t", worker, 1, keys, automatic));
        shardGroups.sort(comparing(group -> group.keys().from() == null
                ? -99
                : Integer.parseInt(group.keys().from())));
    }

    void declare(String yaml) {
        table.setSpec(new KubernetesSerialization()
                .unmarshal("---\n{cluster: shop, table: t, shardKey: id, " + yaml + "}", DistributedTableSpec.class));
    }

    TenantPlacement place(String pool, boolean isolate, String... keys) {
        var tenant = new TenantPlacement();
        tenant.setMetadata(Fixtures.metadata("tenant-" + (100 + numbered++)));
        tenant.setSpec(new TenantPlacementSpec("shop", "t", List.of(keys), pool, isolate));
        tenants.add(tenant);
        return tenant;
    }

    /** A key is its own hash, and its own rank. */
    static boolean takes(KeySet keys, String key) {
        long value = Long.parseLong(key);
        return keys.listed()
                ? keys.values().contains(key)
                : !keys.except().contains(key)
                        && (keys.modulus() == null || value % keys.modulus() == keys.remainder())
                        && (keys.fromHash() == null || (keys.fromHash() <= value && value < keys.toHash()))
                        && (keys.from() == null || Long.parseLong(keys.from()) <= value)
                        && (keys.to() == null || value < Long.parseLong(keys.to()));
    }

    /** Fails unless there is exactly one. */
    Placement.Placed home(String key) {
        List<Placement.Placed> homes =
                shardGroups.stream().filter(group -> takes(group.keys(), key)).toList();
        assertThat(homes).as("the homes of %s", key).hasSize(1);
        return homes.getFirst();
    }

    String poolOf(String key) {
        return cluster.workersPools().get(home(key).worker());
    }

    List<String> described() {
        return shardGroups.stream().map(group -> group.keys().describe()).toList();
    }

    Sample sample(Placement.Placed group) {
        Map<String, Long> rows = KEYS.stream()
                .filter(key -> takes(group.keys(), key) && !deleted.contains(key))
                .collect(toMap(key -> key, key -> 1L));
        return new Sample(rows.size() * BYTES_PER_KEY, rows);
    }

    private Map<String, Long> sizes() {
        return shardGroups.stream()
                .collect(toMap(Placement.Placed::id, group -> sample(group).bytes()));
    }

    World world() {
        Set<String> workers = cluster.wantedWorkers().keySet();
        Placement placement = Fixtures.placement(workers, List.copyOf(shardGroups), abilities);
        var wishes = new Wishes(List.of(table), tenants, Survey.EMPTY, placement);
        var directory = new Directory(
                cluster,
                wishes.all(),
                placement,
                new Directory.Measures(
                        sizes(), shardGroups.stream().collect(toMap(Placement.Placed::id, this::sample))),
                values -> Map.of(
                        "t",
                        values.get("t").stream()
                                .filter(value -> value.matches("-?\\d+"))
                                .collect(toMap(
                                        value -> value,
                                        value -> new Key(
                                                String.valueOf(Long.parseLong(value)), Long.parseLong(value))))));
        return new World(
                cluster,
                Fixtures.catalog(workers, Optional.empty(), Fingerprints.workers(cluster)),
                placement,
                Survey.EMPTY,
                wishes,
                directory,
                load,
                Fixtures.NO_JOBS);
    }

    Verdict verdict() {
        return world().directory().verdict("t").orElseThrow();
    }

    Verdict verdict(TenantPlacement tenant) {
        return world().directory().verdict("t", tenant);
    }

    List<Step> propose() {
        var proposal = new Proposal(world(), sizes());
        return proposal.draft(1, false)
                .plan()
                .filter(plan -> !proposal.reasons().isEmpty())
                .map(RebalancePlanSpec::steps)
                .orElse(List.of());
    }

    Catalog.PlanEntry entry(List<Step> steps) {
        return new Catalog.PlanEntry(
                1,
                "",
                Phase.Running,
                "",
                "",
                Fingerprints.workers(cluster),
                Fingerprints.placements(steps, world().placement()));
    }

    /** Runs plans until there are none, each from its last step to its first, and returns their steps. */
    List<Step> settle() {
        var all = new ArrayList<Step>();
        for (int plans = 0; ; plans++) {
            List<Step> steps = propose();
            if (steps.isEmpty()) {
                return all;
            }
            assertThat(plans).as("plans without end: %s", steps).isLessThan(12);
            Catalog.PlanEntry entry = entry(steps);
            for (int done = 1; done <= steps.size(); done++) {
                List<String> held = keysInTheirTenantsPool();
                run(steps.get(steps.size() - done));
                assertThat(keysInTheirTenantsPool()).containsAll(held);
                Assumptions assumptions = Assumptions.check(steps, entry, world());
                assertThat(assumptions.broken()).isEmpty();
                assertThat(assumptions.done()).hasSize(done);
            }
            all.addAll(steps);
        }
    }

    private List<String> keysInTheirTenantsPool() {
        var pools = new HashMap<String, String>();
        tenants.forEach(tenant -> tenant.getSpec()
                .keys()
                .forEach(key -> pools.putIfAbsent(key, tenant.getSpec().pool())));
        return KEYS.stream()
                .filter(key -> pools.containsKey(key) && pools.get(key).equals(poolOf(key)))
                .toList();
    }

    private void run(Step step) {
        Placement.Placed first = world().shardGroups().get(step.shardGroup());
        if (step.reshard() == null) {
            shardGroups.set(
                    shardGroups.indexOf(first),
                    new Placement.Placed(first.id(), "t", step.target(), 1, first.keys(), first.automatic()));
        } else {
            shardGroups.removeIf(
                    group -> !step.reshard().newKeys() && step.shardGroups().contains(group.id()));
            step.reshard().children().forEach(child -> add(child.keys(), child.worker(), child.automatic()));
        }
    }
}
