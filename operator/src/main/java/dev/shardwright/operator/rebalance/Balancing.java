package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.Rebalance;
import dev.shardwright.planner.Move;
import dev.shardwright.planner.Plan;
import dev.shardwright.planner.Planner;
import dev.shardwright.planner.ShardGroup;
import dev.shardwright.planner.Snapshot;
import dev.shardwright.planner.Worker;
import java.util.ArrayList;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Asks the planner to balance what the spec says: size or load. Pure.
 *
 * @param bySize the shard groups with their real bytes
 * @param load rows a second, by shard group; empty if there is too little to go by
 */
record Balancing(Rebalance policy, Snapshot bySize, Map<String, Double> load) {
    /** The planner balances bytes, and takes a difference of under 64 MiB as not worth a plan. */
    static final double BYTES_PER_ROW = 1 << 20;
    /** Of all weight, this much goes by size, so that idle shard groups are still spread. */
    private static final double FOR_SIZE = 0.02;

    private boolean byLoad() {
        return policy.by() == Rebalance.By.Load && !load.isEmpty();
    }

    boolean imbalanced() {
        return (byLoad() || policy.by() == Rebalance.By.Size)
                && Planner.isImbalanced(weighed(), policy.tolerancePercent());
    }

    /** Its moves have their real bytes. */
    Plan plan() {
        if (!byLoad()) {
            return Planner.plan(bySize, policy.tolerancePercent());
        }
        // Load is an estimate, so a plan that stopped at the edge of the tolerance would as often end past it.
        Plan plan = Planner.plan(weighed(), (policy.tolerancePercent() + 1) / 2);
        Map<String, Long> sizes = bySize.shardGroups().stream().collect(toMap(ShardGroup::id, ShardGroup::bytes));
        Map<String, Long> room = Snapshots.room(bySize);
        Map<String, Worker> workers = bySize.workers().stream().collect(toMap(Worker::name, worker -> worker));
        Set<String> forced = bySize.shardGroups().stream()
                .filter(group -> Optional.ofNullable(workers.get(group.worker()))
                        .filter(worker -> !worker.draining() && group.allows(worker.pool()))
                        .isEmpty())
                .map(ShardGroup::id)
                .collect(toSet());
        var moves = new ArrayList<Move>();
        var notes = new ArrayList<>(plan.notes());
        for (Move move : plan.moves()) {
            long bytes = sizes.getOrDefault(move.shardGroup(), 0L);
            if (bytes <= room.getOrDefault(move.to(), 0L)) {
                room.merge(move.to(), -bytes, Long::sum);
                moves.add(new Move(move.shardGroup(), move.from(), move.to(), bytes));
            } else if (forced.contains(move.shardGroup())) {
                // A drain or a rule comes before the load, and only by size does the planner see the disks.
                return Planner.plan(bySize, policy.tolerancePercent());
            } else {
                notes.add("The load stays uneven where " + move.to() + " has no room. Grow its volume.");
            }
        }
        return new Plan(moves, notes.stream().distinct().toList());
    }

    private Snapshot weighed() {
        if (!byLoad()) {
            return bySize;
        }
        double rows = load.values().stream().mapToDouble(Double::doubleValue).sum();
        double rowsPerByte = FOR_SIZE
                * rows
                / (1
                        + bySize.shardGroups().stream()
                                .mapToLong(ShardGroup::bytes)
                                .sum());
        return new Snapshot(
                bySize.workers().stream()
                        .map(worker -> new Worker(worker.name(), worker.pool(), worker.weight(), worker.draining()))
                        .toList(),
                bySize.shardGroups().stream()
                        .map(group -> new ShardGroup(
                                group.id(),
                                // Spreading each colocation group by itself would only stand in the way.
                                "all",
                                group.worker(),
                                (long) ((load.getOrDefault(group.id(), 0.0) + rowsPerByte * group.bytes())
                                        * BYTES_PER_ROW),
                                group.allowedPools()))
                        .toList());
    }
}
