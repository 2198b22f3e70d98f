package dev.shardwright.operator.rebalance;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.Reshard;
import dev.shardwright.api.Step;
import dev.shardwright.operator.cluster.Load;
import dev.shardwright.operator.engine.Activity;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.sharding.Change;
import dev.shardwright.planner.ShardGroup;
import dev.shardwright.planner.Snapshot;
import dev.shardwright.planner.Worker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gives the children of each split and merge a worker, and shows the planner the cluster as it will then be. Pure. */
final class Resharding {
    /** @param children under names that only the planner sees */
    private record Placed(Change change, List<ShardGroup> children) {}

    private final World world;
    private final Map<String, Long> sizes;
    private final Snapshot before;
    /** Parents are dropped only after their children are whole, so they free none of it. */
    private final Map<String, Long> room;

    private final Map<String, Long> bytes = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();
    /** The bytes that a worker may have for each unit of its weight, and still be within the tolerance. */
    private final double nearShare;

    private final List<Placed> placed = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    Resharding(World world, Map<String, Long> sizes) {
        this.world = world;
        this.sizes = sizes;
        this.before = Snapshots.of(world, sizes);
        this.room = Snapshots.room(before);
        before.shardGroups().forEach(group -> count(group.worker(), group.bytes(), 1));
        this.nearShare = (double) before.shardGroups().stream()
                        .mapToLong(ShardGroup::bytes)
                        .sum()
                / before.workers().stream()
                        .filter(worker -> !worker.draining())
                        .mapToDouble(Worker::weight)
                        .sum()
                * (1 + world.cluster().getSpec().rebalance().tolerancePercent() / 100.0);
        world.directory().changes().forEach(this::place);
    }

    private void count(String worker, long size, int sign) {
        bytes.merge(worker, sign * size, Long::sum);
        counts.merge(worker, sign, Integer::sum);
    }

    private void place(Change change) {
        List<Placement.Placed> going = going(change);
        going.forEach(parent -> count(parent.worker(), size(parent), -1));
        List<Double> shares = world.directory().shares(change);
        var children = new ArrayList<ShardGroup>();
        for (Change.Piece piece : change.children()) {
            List<String> pools = Snapshots.allowedPools(world.directory().pools(change, piece.keys()), world.cluster());
            long size = (long) (size(change) * shares.get(children.size()));
            var child = new ShardGroup(
                    "part " + (children.size() + 1) + " of "
                            + change.parents().getFirst().id(),
                    change.colocationGroup(),
                    "",
                    size,
                    pools);
            Optional<Worker> worker = choose(change, child);
            if (worker.isEmpty()) {
                notes.add("No allowed worker has room for [" + piece.keys().describe() + "] of "
                        + change.colocationGroup() + ". Add a worker to its pools, or grow the volumes.");
                children.forEach(earlier -> arrive(earlier, -1));
                going.forEach(parent -> count(parent.worker(), size(parent), 1));
                return;
            }
            children.add(child.on(worker.get().name()));
            arrive(children.getLast(), 1);
        }
        placed.add(new Placed(change, children));
    }

    private void arrive(ShardGroup child, int sign) {
        count(child.worker(), child.bytes(), sign);
        room.merge(child.worker(), -sign * child.bytes(), Long::sum);
    }

    /** The emptiest worker, and among equals the parent's; but that last of all, where it would block writes. */
    private Optional<Worker> choose(Change change, ShardGroup child) {
        String source = change.parents().getFirst().worker();
        return before.workers().stream()
                .filter(worker -> !worker.draining()
                        && child.allows(worker.pool())
                        && child.bytes() <= room.getOrDefault(worker.name(), 0L))
                .min(comparing((Worker worker) -> blocksWrites(change, worker.name()))
                        .thenComparing(worker ->
                                !(staysNear(child, worker) && worker.name().equals(source)))
                        .thenComparingDouble(worker -> bytes.getOrDefault(worker.name(), 0L) / worker.weight())
                        .thenComparingDouble(worker -> counts.getOrDefault(worker.name(), 0) / worker.weight()));
    }

    /** Whether the worker would be within the tolerance of its share. */
    private boolean staysNear(ShardGroup child, Worker worker) {
        return child.bytes() > 0
                && bytes.getOrDefault(worker.name(), 0L) + child.bytes() <= nearShare * worker.weight();
    }

    private boolean blocksWrites(Change change, String worker) {
        return !world.placement().abilities().splitsInPlace()
                && worker.equals(change.parents().getFirst().worker());
    }

    List<String> notes() {
        return notes;
    }

    /** The shard groups that these steps read, and that no other step may take. */
    Set<String> parents() {
        return placed.stream()
                .flatMap(one -> one.change().parents().stream())
                .map(Placement.Placed::id)
                .collect(toSet());
    }

    Snapshot after() {
        List<Placement.Placed> going =
                placed.stream().flatMap(one -> going(one.change()).stream()).toList();
        Set<String> gone = going.stream().map(Placement.Placed::id).collect(toSet());
        Map<String, Long> lingering = going.stream().collect(toMap(Placement.Placed::worker, this::size, Long::sum));
        return new Snapshot(
                before.workers().stream()
                        .map(worker -> new Worker(
                                worker.name(),
                                worker.pool(),
                                worker.weight(),
                                worker.draining(),
                                worker.capacityBytes() == null
                                        ? null
                                        : Math.max(
                                                0, worker.capacityBytes() - lingering.getOrDefault(worker.name(), 0L))))
                        .toList(),
                Stream.concat(
                                before.shardGroups().stream().filter(group -> !gone.contains(group.id())),
                                placed.stream().flatMap(one -> one.children().stream()))
                        .toList());
    }

    /** The load of each of {@link #after()}, with a parent's shared equally among its children. */
    Map<String, Double> load() {
        Map<String, Activity> rates = world.load().rates();
        var load = new HashMap<String, Double>();
        if (Load.matters(rates)) {
            rates.forEach((group, rate) -> load.put(group, rate.total()));
            for (Placed one : placed) {
                double all = going(one.change()).stream()
                        .mapToDouble(parent -> requireNonNullElse(load.remove(parent.id()), 0.0))
                        .sum();
                one.children()
                        .forEach(child ->
                                load.put(child.id(), all / one.children().size()));
            }
        }
        return load;
    }

    /** @param targets where the planner would move shard groups. A child is made there in the first place */
    List<Step> steps(Map<String, String> targets) {
        var steps = new ArrayList<Step>();
        for (Placed one : placed) {
            Change change = one.change();
            var children = new ArrayList<Reshard.Child>();
            for (ShardGroup child : one.children()) {
                Change.Piece piece = change.children().get(children.size());
                String target = targets.getOrDefault(child.id(), child.worker());
                children.add(new Reshard.Child(
                        piece.keys(),
                        blocksWrites(change, target) ? child.worker() : target,
                        piece.automatic(),
                        child.bytes()));
            }
            steps.add(Steps.reshard(change.parents(), children, change.newKeys(), size(change), world));
        }
        return steps;
    }

    private static List<Placement.Placed> going(Change change) {
        return change.newKeys() ? List.of() : change.parents();
    }

    private long size(Change change) {
        return going(change).stream().mapToLong(this::size).sum();
    }

    private long size(Placement.Placed group) {
        return sizes.getOrDefault(group.id(), 0L);
    }
}
