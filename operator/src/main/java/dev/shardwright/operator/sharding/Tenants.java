package dev.shardwright.operator.sharding;

import static java.util.Objects.requireNonNull;

import dev.shardwright.api.KeySet;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.api.TenantPlacementSpec;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.WorkerPools;
import dev.shardwright.operator.kube.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The TenantPlacements of one colocation group, less what they cannot have. */
final class Tenants {
    /** One key's rule. */
    record Rule(String placement, String key, String pool, boolean isolate) {}

    private final Keys keys;
    private final WorkerPools pools;
    private final List<Rule> rules = new ArrayList<>();
    private final Map<String, Verdict> refusals = new HashMap<>();

    /**
     * @param placements oldest first, since the first to name a key has it
     * @param tablesRules the pools to which the table's own spec holds some keys
     */
    Tenants(
            List<TenantPlacement> placements,
            List<Placement.Placed> shardGroups,
            Keys keys,
            WorkerPools pools,
            Function<KeySet, List<List<String>>> tablesRules) {
        this.keys = keys;
        this.pools = pools;
        boolean byHash = shardGroups.get(0).keys().fromHash() != null;
        var first = new HashMap<String, Rule>();
        for (TenantPlacement placement : placements) {
            String name = placement.getMetadata().getName();
            TenantPlacementSpec spec = placement.getSpec();
            for (String value : spec.keys()) {
                if (!keys.valid(value)) {
                    refuse(name, "InvalidKey", value + " is no value of the shard key's type: correct it");
                    continue;
                }
                var rule = new Rule(name, keys.text(value), spec.pool(), spec.isolate());
                String identity = byHash ? String.valueOf(keys.point(value)) : rule.key();
                Rule earlier = first.getOrDefault(identity, rule);
                if (shardGroups.stream().noneMatch(group -> keys.holds(group.keys(), rule.key()))) {
                    refuse(name, "InvalidKey", "no shard takes the key " + value + ": widen the table's bounds");
                } else if (!earlier.pool().equals(rule.pool())) {
                    refuse(
                            name,
                            "Conflict",
                            "the TenantPlacement " + earlier.placement() + " puts " + value
                                    + ", or a key with the same hash, in the pool " + earlier.pool()
                                    + ": keep one of the two");
                } else if (tablesRules.apply(KeySet.of(List.of(rule.key()))).stream()
                        .anyMatch(allowed -> !allowed.contains(rule.pool()))) {
                    refuse(
                            name,
                            "Conflict",
                            "its DistributedTable does not allow " + value + " in the pool " + rule.pool()
                                    + ": add that to its pools");
                } else {
                    first.put(identity, earlier);
                    rules.add(rule);
                }
            }
        }
    }

    private void refuse(String placement, String reason, String message) {
        refusals.putIfAbsent(placement, Verdict.stalled(reason, message));
    }

    Optional<Verdict> refusal(String placement) {
        return Optional.ofNullable(refusals.get(placement));
    }

    List<Rule> in(KeySet part) {
        return rules.stream().filter(rule -> keys.holds(part, rule.key())).toList();
    }

    /** The keys that have to leave: those that are to be alone, and those whose neighbours could not go with them. */
    List<String> toIsolate(KeySet part) {
        List<Rule> here = part.single() ? List.of() : in(part);
        boolean disagree = here.stream().map(Rule::pool).distinct().count() > 1;
        return here.stream()
                .filter(rule -> rule.isolate() || disagree || pools.dedicated(rule.pool()))
                .map(Rule::key)
                .distinct()
                .toList();
    }

    /** The pools of the tenants that stay in it. */
    List<List<String>> pools(KeySet part) {
        Set<String> leaving = Set.copyOf(toIsolate(part));
        return in(part).stream()
                .filter(rule -> !leaving.contains(rule.key()))
                .map(rule -> List.of(rule.pool()))
                .distinct()
                .toList();
    }

    /** Gives the keys that have to leave a piece pieces of their own, adding no more than there is room for. */
    List<Change.Piece> isolate(Change.Piece piece, int room) {
        KeySet whole = piece.keys();
        List<String> leaving = toIsolate(whole).stream()
                // Its pool may be gone, and that should hold up no other.
                .filter(key -> in(KeySet.of(List.of(key))).stream()
                        .noneMatch(rule -> pools.workersIn(Set.of(rule.pool())).isEmpty()))
                .limit(whole.fromHash() == null ? room : room / 2)
                .toList();
        if (whole.fromHash() != null) {
            var cuts = new TreeSet<>(List.of(whole.fromHash(), requireNonNull(whole.toHash())));
            leaving.forEach(key -> cuts.addAll(List.of(keys.point(key), keys.point(key) + 1)));
            return cuts.headSet(cuts.last()).stream()
                    .map(from -> new Change.Piece(KeySet.hashRange(from, requireNonNull(cuts.higher(from))), false))
                    .toList();
        }
        KeySet rest = whole.listed()
                ? KeySet.of(whole.values().stream()
                        .filter(key -> !leaving.contains(key))
                        .toList())
                : whole.less(
                        Stream.concat(whole.except().stream(), leaving.stream()).toList());
        return Stream.concat(
                        whole.listed() && !rest.listed()
                                ? Stream.empty()
                                : Stream.of(new Change.Piece(rest, piece.automatic())),
                        leaving.stream().map(key -> new Change.Piece(KeySet.of(List.of(key)), false)))
                .toList();
    }
}
