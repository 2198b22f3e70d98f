package dev.shardwright.operator.sharding;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.DistributedTableSpec.KeyRange;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.Limits;
import dev.shardwright.operator.engine.Partitioning;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** @param shardGroups in ascending order */
record RangeBounds(List<Placement.Placed> shardGroups, Keys keys, List<KeyRange> ranges) implements Bounds {

    @Override
    public Optional<String> objection() {
        return Partitioning.gapOrOverlap(ranges)
                .or(() -> ranges.stream()
                        .flatMap(range -> Wish.ends(keysOf(range)).stream())
                        .filter(bound -> !keys.valid(bound))
                        .findFirst()
                        .map(bound -> bound + " is no value of the shard key's type: correct it"))
                .or(() -> ranges.stream()
                        .map(RangeBounds::keysOf)
                        .filter(range -> keys.start(range) >= keys.end(range))
                        .findFirst()
                        .map(range -> "the range " + range.describe() + " does not ascend: correct it"))
                .or(() -> keys.start(wanted()) > keys.start(covered()) || keys.end(wanted()) < keys.end(covered())
                        ? Optional.of("the shards take " + covered().describe() + ", and the ranges only "
                                + wanted().describe()
                                + ", so rows could be left without a shard: keep the outer bounds")
                        : Optional.empty());
    }

    private static KeySet keysOf(KeyRange range) {
        return KeySet.range(range.from(), range.to());
    }

    private KeySet wanted() {
        return KeySet.range(ranges.getFirst().from(), ranges.getLast().to());
    }

    private KeySet covered() {
        return KeySet.range(
                shardGroups.getFirst().keys().from(),
                shardGroups.getLast().keys().to());
    }

    /** Where the spec's ranges meet, in ascending order. */
    private Stream<String> cuts() {
        return ranges.stream().skip(1).map(range -> keys.text(requireNonNull(range.from())));
    }

    @Override
    public List<KeySet> parts(Placement.Placed shardGroup) {
        return inherited(cut(shardGroup.keys(), cuts(), Limits.PARTS_PER_STEP), shardGroup);
    }

    private List<KeySet> cut(KeySet whole, Stream<String> ascending, int mostParts) {
        var parts = new ArrayList<KeySet>();
        String from = whole.from();
        for (String at : ascending
                .filter(cut -> keys.start(whole) < keys.point(cut) && keys.point(cut) < keys.end(whole))
                .distinct()
                .limit(mostParts - 1L)
                .toList()) {
            parts.add(KeySet.range(from, at));
            from = at;
        }
        parts.add(KeySet.range(from, whole.to()));
        return parts;
    }

    private List<KeySet> inherited(List<KeySet> parts, Placement.Placed parent) {
        return parts.stream().map(part -> keys.inherit(part, List.of(parent))).toList();
    }

    /** On one side at a time, and all of that side, so that the shards never leave a gap. */
    @Override
    public List<KeySet> additions() {
        KeySet wanted = wanted();
        if (keys.end(wanted) > keys.end(covered())) {
            return cut(KeySet.range(covered().to(), text(wanted.to())), cuts(), Limits.PARTS_PER_STEP);
        }
        return keys.start(wanted) < keys.start(covered())
                ? cut(KeySet.range(text(wanted.from()), covered().from()), cuts(), Limits.PARTS_PER_STEP)
                : List.of();
    }

    private @Nullable String text(@Nullable String bound) {
        return bound == null ? null : keys.text(bound);
    }

    @Override
    public List<Change> merges(List<Placement.Placed> free, SizeLimits limits) {
        Set<String> declared = cuts().collect(toSet());
        var runs = new ArrayDeque<List<Placement.Placed>>();
        for (Placement.Placed next : free) {
            List<Placement.Placed> run = runs.peekLast();
            String boundary = next.keys().from();
            if (run != null
                    && Objects.equals(run.getLast().keys().to(), boundary)
                    && !declared.contains(boundary)
                    && limits.allowMerge(run, List.of(next))) {
                run.add(next);
            } else {
                runs.add(new ArrayList<>(List.of(next)));
            }
        }
        return runs.stream()
                .filter(run -> run.size() > 1)
                .map(run -> Change.merge(
                        run,
                        keys.inherit(
                                KeySet.range(
                                        run.getFirst().keys().from(),
                                        run.getLast().keys().to()),
                                run),
                        run.stream().skip(1).anyMatch(parent -> !parent.automatic())))
                .toList();
    }

    /** At the median of the rows, or at their quartiles, and so on. */
    @Override
    public List<KeySet> divide(Placement.Placed shardGroup, Sample sample, int parts) {
        List<Map.Entry<String, Long>> ascending = sample.rows().entrySet().stream()
                .filter(key -> keys.valid(key.getKey()))
                .sorted(comparingLong(key -> keys.point(key.getKey())))
                .toList();
        long all = ascending.stream().mapToLong(Map.Entry::getValue).sum();
        var cuts = new ArrayList<String>();
        long below = 0;
        for (Map.Entry<String, Long> key : ascending) {
            if (below > 0 && (2 * below + key.getValue()) * parts >= 2 * all * (cuts.size() + 1)) {
                cuts.add(keys.text(key.getKey()));
            }
            below += key.getValue();
        }
        return inherited(cut(shardGroup.keys(), cuts.stream(), parts), shardGroup);
    }

    @Override
    public List<Declared> declared(KeySet part) {
        return ranges.stream()
                .filter(range -> part.listed()
                        ? part.values().stream().anyMatch(key -> keys.within(keysOf(range), key))
                        : keys.start(keysOf(range)) < keys.end(part) && keys.start(part) < keys.end(keysOf(range)))
                .map(range -> new Declared(range, range.pools()))
                .toList();
    }
}
