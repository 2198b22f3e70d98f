package dev.shardwright.operator.rebalance;

import static java.util.Objects.requireNonNullElse;

import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.WorkerPool;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.planner.ShardGroup;
import dev.shardwright.planner.Snapshot;
import dev.shardwright.planner.Worker;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A cluster as the planner sees it. Pure. */
final class Snapshots {
    private Snapshots() {}

    static Snapshot of(World world, Map<String, Long> sizes) {

        return new Snapshot(
                workers(world),
                world.placement().shardGroups().stream()
                        .map(group -> new ShardGroup(
                                group.id(),
                                group.colocationGroup(),
                                group.worker(),
                                sizes.getOrDefault(group.id(), 0L),
                                allowedPools(world.directory().pools(group), world.cluster())))
                        .toList());
    }

    /** As the planner wants them, for which no pools means any. */
    static List<String> allowedPools(Set<String> allowed, ShardCluster cluster) {
        if (cluster.getSpec().workerPools().stream()
                .allMatch(pool -> pool.workers() == 0 || allowed.contains(pool.name()))) {
            return List.of();
        }
        return allowed.isEmpty()
                ? List.of("a pool that all of its rules allow")
                : allowed.stream().sorted().toList();
    }

    /** Any node but the spec's workers, the coordinator included, is to be emptied. */
    static List<Worker> workers(World world) {
        var workers = new LinkedHashMap<String, Worker>();
        world.cluster()
                .wantedWorkers()
                .forEach((name, pool) ->
                        workers.put(name, new Worker(name, pool.name(), pool.weight(), false, capacity(pool))));
        Map<String, String> pools = world.cluster().workersPools();
        Placement placement = world.placement();
        Stream.concat(
                        placement.workers().stream().sorted(),
                        placement.shardGroups().stream().map(Placement.Placed::worker))
                .forEach(name -> workers.computeIfAbsent(
                        name, _ -> new Worker(name, pools.getOrDefault(name, "none"), 1, true)));
        return List.copyOf(workers.values());
    }

    /** The bytes that each worker can still take. */
    static Map<String, Long> room(Snapshot snapshot) {
        var room = new HashMap<String, Long>();
        snapshot.workers().forEach(worker -> room.put(worker.name(), requireNonNullElse(worker.capacityBytes(), 0L)));
        snapshot.shardGroups().forEach(group -> room.merge(group.worker(), -group.bytes(), Long::sum));
        return room;
    }

    /** The last quarter is for WAL, reference tables and growth. */
    private static long capacity(WorkerPool pool) {
        return pool.storage().bytes() / 4 * 3;
    }
}
