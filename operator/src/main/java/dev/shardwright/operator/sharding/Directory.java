package dev.shardwright.operator.sharding;

import static java.util.stream.Collectors.groupingBy;

import dev.shardwright.api.KeySet;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.operator.engine.Key;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import dev.shardwright.operator.engine.WorkerPools;
import dev.shardwright.operator.kube.Conditions;
import dev.shardwright.operator.kube.Refusal;
import dev.shardwright.operator.kube.Verdict;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the rules ask of a cluster's shard groups: where each may be, and which have to be split or merged. */
public final class Directory {
    /** The values of shard keys as the database reads them: see {@link Shards#locate}. */
    @FunctionalInterface
    public interface Locator {
        Map<String, Map<String, Key>> locate(Map<String, Set<String>> values);
    }

    /** @param samples by shard group, of those that are {@link #tooLarge()} */
    public record Measures(Map<String, Long> sizes, Map<String, Sample> samples) {}

    private final WorkerPools pools;
    private final Map<String, String> poolOf;
    private final Placement placement;
    private final Map<String, List<Placement.Placed>> shardGroups;
    private final Map<String, Ruling> rulings = new HashMap<>();
    private final Map<String, Verdict> refusals = new HashMap<>();
    /** The colocation groups whose rules cannot be read just now, and which therefore stay in their pools. */
    private final Set<String> pinned = new HashSet<>();

    private final List<Change> changes = new ArrayList<>();

    /** Takes one query at most, however many tables there are. */
    public Directory(ShardCluster cluster, List<Wish> wishes, Placement placement, Measures measures, Locator locator) {
        this.pools = new WorkerPools(cluster.wantedWorkers());
        this.poolOf = cluster.workersPools();
        this.placement = placement;
        this.shardGroups = placement.shardGroups().stream().collect(groupingBy(Placement.Placed::colocationGroup));
        Map<String, Map<String, Key>> located = locate(wishes, measures.samples(), locator);
        int room = placement.abilities().mostShardGroups()
                - placement.shardGroups().size();
        for (Wish wish : wishes) {
            String name = wish.colocationGroup();
            try {
                if (wish.spec() != null) {
                    Ruling ruling = Ruling.of(
                            wish, of(name), new Keys(located.getOrDefault(name, Map.of())), pools, measures.sizes());
                    rulings.put(name, ruling);
                    room = admit(
                            ruling.changes(
                                    measures.samples(), placement.abilities().merges()),
                            room);
                }
            } catch (Refusal refusal) {
                refusals.put(name, refusal.verdict());
            }
            if (wish.restricted() && !rulings.containsKey(name)) {
                pinned.add(name);
            }
        }
    }

    private Map<String, Map<String, Key>> locate(List<Wish> wishes, Map<String, Sample> samples, Locator locator) {
        var values = new HashMap<String, Set<String>>();
        for (Wish wish : wishes) {
            var own = new HashSet<>(wish.values(of(wish.colocationGroup())));
            if (wish.spec() != null && wish.spec().ranges() != null) {
                of(wish.colocationGroup())
                        .forEach(group -> own.addAll(samples.getOrDefault(group.id(), Sample.EMPTY)
                                .rows()
                                .keySet()));
            }
            // PostgreSQL has no such text, and would refuse the whole question.
            own.removeIf(value -> value.contains("\0"));
            if (!own.isEmpty()) {
                values.put(wish.colocationGroup(), own);
            }
        }
        return values.isEmpty() ? Map.of() : locator.locate(values);
    }

    private int admit(List<Change> wanted, int room) {
        int left = room;
        for (Change change : wanted) {
            if (change.growth() <= left) {
                changes.add(change);
                left -= Math.max(0, change.growth());
            } else {
                refusals.put(
                        change.colocationGroup(),
                        Verdict.stalled(
                                "TooManyShards",
                                "the cluster takes " + placement.abilities().mostShardGroups()
                                        + " shards, so no more can be split off: merge others, or ask for fewer"));
            }
        }
        return left;
    }

    private List<Placement.Placed> of(String colocationGroup) {
        return shardGroups.getOrDefault(colocationGroup, List.of());
    }

    public List<Change> changes() {
        return List.copyOf(changes);
    }

    /** The shard groups past their maxShardSize. Only a sample can tell whether a split would help. */
    public List<Placement.Placed> tooLarge() {
        return rulings.values().stream()
                .flatMap(ruling -> ruling.tooLarge().stream())
                .toList();
    }

    /** The pools that may hold a shard group. */
    public Set<String> pools(Placement.Placed group) {
        return pinned.contains(group.colocationGroup())
                ? Set.of(poolOf.getOrDefault(group.worker(), ""))
                : pools(group.colocationGroup(), group.keys());
    }

    public Set<String> pools(String colocationGroup, KeySet keys) {
        Ruling ruling = rulings.get(colocationGroup);
        return ruling == null ? pools.allowed(List.of()) : ruling.pools(keys);
    }

    /** Whether a worker is in a pool that may hold the shard group. */
    public boolean allows(Placement.Placed group, String worker) {
        return pools(group).contains(poolOf.getOrDefault(worker, ""));
    }

    /** Changes whenever a change of these shard groups has to be planned again. */
    public String grounds(List<Placement.Placed> parents) {
        Ruling ruling = rulings.get(parents.get(0).colocationGroup());
        return ruling == null ? "" : ruling.grounds(parents);
    }

    /** Whether a colocation group has the bounds and the pools that its spec asks for. */
    public Optional<Verdict> verdict(String colocationGroup) {
        Ruling ruling = rulings.get(colocationGroup);
        if (ruling == null || refusals.containsKey(colocationGroup)) {
            return Optional.ofNullable(refusals.get(colocationGroup));
        }
        List<Change> declared = changes.stream()
                .filter(change -> change.declared() && change.colocationGroup().equals(colocationGroup))
                .toList();
        Stream<KeySet> parts = Stream.concat(
                declared.stream().flatMap(change -> change.children().stream()).map(Change.Piece::keys),
                of(colocationGroup).stream()
                        .filter(group -> declared.stream()
                                .noneMatch(change -> change.parents().contains(group)))
                        .map(Placement.Placed::keys));
        return parts.filter(keys -> pools.workersIn(ruling.pools(keys)).isEmpty())
                .findFirst()
                .map(keys -> noWorker(keys.describe(), ruling.pools(keys)))
                .or(() -> declared.isEmpty()
                        ? Optional.empty()
                        : Optional.of(awaitingPlan("its shards have to be split or merged")))
                .or(() -> misplaced(of(colocationGroup)))
                .or(() -> ruling.cannotMerge(placement.abilities().merges())
                        .map(why -> Verdict.stalled("CannotMerge", why)))
                .or(() -> Optional.of(
                        Verdict.ready("Placed", "its shards have the bounds and the pools that the spec asks for")));
    }

    /** Whether a TenantPlacement's rule holds. */
    public Verdict verdict(String colocationGroup, TenantPlacement tenant) {
        Ruling ruling = rulings.get(colocationGroup);
        if (ruling == null) {
            return Verdict.waiting(
                    "WaitingForTable",
                    "waiting for the DistributedTable of " + colocationGroup
                            + " to agree with its table: see that resource's status");
        }
        String name = tenant.getMetadata().getName();
        String pool = tenant.getSpec().pool();
        Tenants tenants = ruling.tenants();
        var homes = new ArrayList<Placement.Placed>();
        boolean crowded = false;
        for (Placement.Placed group : of(colocationGroup)) {
            List<String> keys = tenants.in(group.keys()).stream()
                    .filter(rule -> rule.placement().equals(name))
                    .map(Tenants.Rule::key)
                    .toList();
            if (!keys.isEmpty()) {
                homes.add(group);
                crowded |= !Collections.disjoint(keys, tenants.toIsolate(group.keys()));
            }
        }
        Optional<Verdict> split =
                crowded ? Optional.of(awaitingPlan("its keys have to be split off")) : Optional.empty();
        return tenants.refusal(name)
                .or(() -> pools.workersIn(Set.of(pool)).isEmpty()
                        ? Optional.of(noWorker("it", Set.of(pool)))
                        : Optional.empty())
                .or(() -> split.map(waiting -> refusals.getOrDefault(colocationGroup, waiting)))
                .or(() -> misplaced(homes))
                .orElseGet(() -> Verdict.ready(
                        "Placed",
                        "its rows are in the pool " + pool + ", in "
                                + Conditions.few(
                                        homes.stream().map(Placement.Placed::id).toList())));
    }

    private Optional<Verdict> misplaced(List<Placement.Placed> groups) {
        List<String> misplaced = groups.stream()
                .filter(group -> !allows(group, group.worker()))
                .map(Placement.Placed::id)
                .toList();
        return misplaced.isEmpty()
                ? Optional.empty()
                : Optional.of(awaitingPlan(Conditions.few(misplaced) + " must go to another pool"));
    }

    private static Verdict awaitingPlan(String what) {
        return Verdict.waiting("AwaitingPlan", what + ", which takes a plan: see kubectl shard plan");
    }

    public static Verdict noWorker(String what, Set<String> allowed) {
        return Verdict.stalled(
                "NoAllowedWorker",
                allowed.isEmpty()
                        ? "no pool may hold " + what
                                + ", since the rules have none in common or all are dedicated: correct pools"
                        : "no worker may hold " + what + ": give the pool " + Conditions.few(new TreeSet<>(allowed))
                                + " one, or name another");
    }
}
