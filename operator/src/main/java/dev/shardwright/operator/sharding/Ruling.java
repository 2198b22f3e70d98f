package dev.shardwright.operator.sharding;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.DistributedTableSpec.Strategy;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.Limits;
import dev.shardwright.operator.engine.Digests;
import dev.shardwright.operator.engine.Partitioning;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import dev.shardwright.operator.engine.WorkerPools;
import dev.shardwright.operator.kube.Refusal;
import dev.shardwright.operator.kube.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What its rules ask of one colocation group. Pure. */
final class Ruling {
    private final DistributedTableSpec spec;
    private final List<Placement.Placed> shardGroups;
    private final WorkerPools pools;
    private final Bounds bounds;
    private final Tenants tenants;
    private final SizeLimits limits;

    private Ruling(
            DistributedTableSpec spec,
            List<Placement.Placed> shardGroups,
            WorkerPools pools,
            Bounds bounds,
            Tenants tenants,
            SizeLimits limits) {
        this.spec = spec;
        this.shardGroups = shardGroups;
        this.pools = pools;
        this.bounds = bounds;
        this.tenants = tenants;
        this.limits = limits;
    }

    /** @throws Refusal if the spec's bounds cannot be had */
    static Ruling of(
            Wish wish, List<Placement.Placed> shardGroups, Keys keys, WorkerPools pools, Map<String, Long> sizes) {
        DistributedTableSpec spec = requireNonNull(wish.spec());
        Set<String> named = wish.tenants().stream()
                .flatMap(tenant -> tenant.getSpec().keys().stream())
                .filter(keys::valid)
                .map(keys::text)
                .collect(toSet());
        List<Placement.Placed> own = shardGroups.stream()
                .filter(group -> !group.keys().single()
                        || (spec.strategy() == Strategy.List
                                && !named.containsAll(group.keys().values())))
                .toList();
        Bounds bounds = switch (spec.strategy()) {
            case Hash -> new HashBounds(own, keys, Partitioning.leastShards(spec, pools));
            case Range -> new RangeBounds(own, keys, requireNonNull(spec.ranges()));
            case List ->
                new ListBounds(
                        own,
                        keys,
                        requireNonNull(spec.lists()),
                        shardGroups.stream()
                                .flatMap(group -> group.keys().values().stream())
                                .collect(toSet()));
        };
        bounds.objection().ifPresent(why -> {
            throw new Refusal(Verdict.stalled("InvalidBounds", why));
        });
        var tenants = new Tenants(wish.tenants(), shardGroups, keys, pools, part -> tablesRules(spec, bounds, part));
        return new Ruling(spec, shardGroups, pools, bounds, tenants, SizeLimits.of(spec, sizes));
    }

    private static List<List<String>> tablesRules(DistributedTableSpec spec, Bounds bounds, KeySet part) {
        return Stream.concat(Stream.ofNullable(spec.pools()), bounds.pools(part).stream())
                .toList();
    }

    Tenants tenants() {
        return tenants;
    }

    Set<String> pools(KeySet part) {
        return pools.allowed(Stream.concat(tablesRules(spec, bounds, part).stream(), tenants.pools(part).stream())
                .toList());
    }

    /** A digest of the rules that bear on these shard groups, and of no other tenant's. */
    String grounds(List<Placement.Placed> parents) {
        return Digests.of(List.of(
                spec,
                new TreeSet<>(pools.allowed(List.of())),
                parents.stream().map(parent -> tenants.in(parent.keys())).toList()));
    }

    List<Placement.Placed> tooLarge() {
        return shardGroups.stream()
                .filter(group -> !group.keys().single() && limits.tooLarge(group))
                .toList();
    }

    /** No shard group is in two of them. What has to wait for another change is found once that is made. */
    List<Change> changes(Map<String, Sample> samples, boolean merges) {
        var changes = new ArrayList<Change>();
        var free = new ArrayList<Placement.Placed>();
        for (Placement.Placed group : shardGroups) {
            split(group, samples.get(group.id())).ifPresentOrElse(changes::add, () -> free.add(group));
        }
        if (merges) {
            take(freedTenants(free), changes, free);
            take(bounds.merges(free.stream().filter(group -> !isTenants(group)).toList(), limits), changes, free);
        }
        List<KeySet> added = bounds.additions();
        if (!added.isEmpty() && !free.isEmpty()) {
            changes.add(new Change(
                    List.of(free.get(0)),
                    added.stream().map(keys -> new Change.Piece(keys, false)).toList(),
                    true,
                    true));
        }
        return changes;
    }

    /** A merge that would have to be split again for a tenant is left out. */
    private void take(List<Change> merges, List<Change> changes, List<Placement.Placed> free) {
        for (Change merge : merges) {
            if (tenants.toIsolate(merge.children().get(0).keys()).isEmpty()) {
                changes.add(merge);
                free.removeAll(merge.parents());
            }
        }
    }

    private Optional<Change> split(Placement.Placed group, @Nullable Sample sample) {
        if (group.keys().single()) {
            return Optional.empty();
        }
        List<Change.Piece> declared = Change.pieces(group, bounds.parts(group), false);
        var pieces = new ArrayList<Change.Piece>();
        int room = Limits.PARTS_PER_STEP - declared.size();
        for (Change.Piece piece : declared) {
            List<Change.Piece> isolated = tenants.isolate(piece, room);
            pieces.addAll(isolated);
            room -= isolated.size() - 1;
        }
        if (pieces.size() > 1) {
            return Optional.of(Change.split(group, pieces, true));
        }
        if (sample == null
                || sample.bytes() <= limits.most()
                || sample.dominantKey().isPresent()) {
            return Optional.empty();
        }
        int parts = 2;
        while (parts < Limits.PARTS_PER_STEP && sample.bytes() / parts > limits.most()) {
            parts *= 2;
        }
        return Optional.of(bounds.divide(group, sample, parts))
                .filter(divided -> divided.size() > 1)
                .map(divided -> Change.split(group, Change.pieces(group, divided, true), false));
    }

    private boolean isTenants(Placement.Placed group) {
        return group.keys().single()
                && (spec.strategy() != Strategy.List
                        || !tenants.in(group.keys()).isEmpty());
    }

    /** A key that no TenantPlacement names any more goes back to the shard group whose bounds take it. */
    private List<Change> freedTenants(List<Placement.Placed> free) {
        if (spec.strategy() == Strategy.List) {
            return List.of();
        }
        Map<String, Placement.Placed> freed = free.stream()
                .filter(group ->
                        group.keys().listed() && tenants.in(group.keys()).isEmpty())
                .collect(toMap(group -> group.keys().values().get(0), group -> group));
        return free.stream()
                .map(home -> Stream.concat(
                                Stream.of(home),
                                home.keys().except().stream().flatMap(key -> Stream.ofNullable(freed.get(key))))
                        .limit(Limits.PARTS_PER_STEP)
                        .toList())
                .filter(parents -> parents.size() > 1)
                .map(ListBounds::absorb)
                .toList();
    }

    /** Why the spec's lower number of shards, or its minShardSize, has no effect. */
    Optional<String> cannotMerge(boolean merges) {
        if (merges) {
            return bounds.surplus()
                    .map(surplus -> surplus
                            + ", but only halves that are within maxShardSize together can merge: raise shards");
        }
        String remedy = ", but Citus cannot merge shards: %s, or use the engine Postgres";
        if (spec.minShardSize() != null) {
            return Optional.of("the spec has a minShardSize" + remedy.formatted("remove it"));
        }
        // Citus has no record of why a shard was split, and an isolated tenant leaves two for one.
        long isolated =
                shardGroups.stream().filter(group -> group.keys().single()).count();
        return bounds.surplus()
                .filter(surplus -> spec.maxShardSize() == null
                        && spec.shardsPerWorker() == null
                        && shardGroups.size() - 2 * isolated > Partitioning.leastShards(spec, pools))
                .map(surplus -> surplus + remedy.formatted("raise shards again"));
    }
}
