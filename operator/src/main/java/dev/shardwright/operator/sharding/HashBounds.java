package dev.shardwright.operator.sharding;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwright.api.KeySet;
import dev.shardwright.api.Limits;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Hash, where only the number of shards is declared. A split halves a shard group, and a merge joins two such halves. */
final class HashBounds implements Bounds {
    /** The coordinator routes by an array of this length. */
    private static final int FINEST_MODULUS = 1 << 16;

    private final List<Placement.Placed> shardGroups;
    private final Keys keys;
    private final int least;
    private final Map<String, List<KeySet>> parts;

    /** @param least 0 if the spec leaves the number open */
    HashBounds(List<Placement.Placed> shardGroups, Keys keys, int least) {
        this.shardGroups = shardGroups;
        this.keys = keys;
        this.least = least;
        this.parts = halveWidest(shardGroups, least - shardGroups.size());
    }

    private Map<String, List<KeySet>> halveWidest(List<Placement.Placed> parents, int times) {
        record Part(Placement.Placed parent, int order, KeySet keys) {}
        var widest = new PriorityQueue<>(
                Comparator.<Part>comparingDouble(part -> -width(part.keys())).thenComparingInt(Part::order));
        var byParent = new HashMap<String, List<KeySet>>();
        for (Placement.Placed parent : parents) {
            widest.add(new Part(parent, widest.size(), parent.keys()));
            byParent.put(parent.id(), new ArrayList<>(List.of(parent.keys())));
        }
        int left = times;
        while (left > 0 && !widest.isEmpty()) {
            Part part = widest.remove();
            List<KeySet> siblings = requireNonNull(byParent.get(part.parent().id()));
            List<KeySet> halves = halves(part.keys(), part.parent());
            if (siblings.size() < Limits.PARTS_PER_STEP && !halves.isEmpty()) {
                int at = siblings.indexOf(part.keys());
                siblings.remove(at);
                siblings.addAll(at, halves);
                halves.forEach(half -> widest.add(new Part(part.parent(), part.order(), half)));
                left--;
            }
        }
        return byParent;
    }

    /** How much of all hashes some keys have, in some unit; or 1 if they do not go by hash. */
    static double width(KeySet keys) {
        return keys.fromHash() == null
                ? 1.0 / requireNonNullElse(keys.modulus(), 1)
                : (double) (requireNonNull(keys.toHash()) - keys.fromHash());
    }

    private List<KeySet> halves(KeySet whole, Placement.Placed parent) {
        Integer modulus = whole.modulus();
        if (modulus == null) {
            long from = requireNonNull(whole.fromHash());
            long to = requireNonNull(whole.toHash());
            long middle = from + (to - from) / 2;
            return middle == from ? List.of() : List.of(KeySet.hashRange(from, middle), KeySet.hashRange(middle, to));
        }
        return 2 * modulus > FINEST_MODULUS
                ? List.of()
                : Stream.of(0, modulus)
                        .map(offset -> KeySet.hash(2 * modulus, requireNonNull(whole.remainder()) + offset))
                        .map(half -> keys.inherit(half, List.of(parent)))
                        .toList();
    }

    @Override
    public Optional<String> objection() {
        return Optional.empty();
    }

    @Override
    public List<KeySet> parts(Placement.Placed shardGroup) {
        return parts.getOrDefault(shardGroup.id(), List.of(shardGroup.keys()));
    }

    @Override
    public List<KeySet> additions() {
        return List.of();
    }

    /** The finest first, so that what remains is as even as it can be. */
    @Override
    public List<Change> merges(List<Placement.Placed> free, SizeLimits limits) {
        var joined = new TreeMap<KeySet, List<Placement.Placed>>(
                comparingInt((KeySet half) -> -requireNonNull(half.modulus()))
                        .thenComparing(half -> requireNonNull(half.remainder())));
        free.forEach(group -> joined.put(group.keys(), List.of(group)));
        long declared = countDeclared();
        int all = shardGroups.size();
        var merges = new ArrayList<Change>();
        while (!joined.isEmpty()) {
            Map.Entry<KeySet, List<Placement.Placed>> lower = requireNonNull(joined.pollFirstEntry());
            int modulus = requireNonNull(lower.getKey().modulus());
            int remainder = requireNonNull(lower.getKey().remainder());
            KeySet sibling = KeySet.hash(modulus, remainder + modulus / 2);
            List<Placement.Placed> upper = modulus % 2 == 0 ? joined.get(sibling) : null;
            if (upper != null
                    && all > least
                    && (upper.getFirst().automatic() || (least > 0 && declared > least))
                    && limits.allowMerge(lower.getValue(), upper)) {
                joined.remove(sibling);
                joined.put(
                        KeySet.hash(modulus / 2, remainder),
                        Stream.concat(lower.getValue().stream(), upper.stream()).toList());
                declared -= upper.getFirst().automatic() ? 0 : 1;
                all--;
            } else if (lower.getValue().size() > 1) {
                List<Placement.Placed> parents = lower.getValue();
                merges.add(Change.merge(
                        parents,
                        keys.inherit(lower.getKey(), parents),
                        parents.stream().skip(1).anyMatch(parent -> !parent.automatic())));
            }
        }
        return merges;
    }

    private long countDeclared() {
        return shardGroups.stream().filter(group -> !group.automatic()).count();
    }

    @Override
    public List<KeySet> divide(Placement.Placed shardGroup, Sample sample, int count) {
        return requireNonNull(halveWidest(List.of(shardGroup), count - 1).get(shardGroup.id()));
    }

    @Override
    public List<Declared> declared(KeySet any) {
        return List.of(new Declared(least, null));
    }

    @Override
    public Optional<String> surplus() {
        return least > 0 && countDeclared() > least
                ? Optional.of("it has " + shardGroups.size() + " shards, and the spec asks for " + least)
                : Optional.empty();
    }
}
