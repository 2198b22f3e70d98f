package dev.shardwright.operator.rebalance;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.RebalancePlanStatus.Brake;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Step;
import dev.shardwright.api.WorkerPool;
import dev.shardwright.operator.engine.Vitals;
import dev.shardwright.operator.manifests.Node;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether the nodes that a step works on can take it now.
 *
 * @param pools of the spec's workers, by their names
 * @param homes the workers that a Distribute spreads its rows over
 * @param readings by node
 */
record Brakes(
        String coordinator,
        Map<String, WorkerPool> pools,
        Function<Step, Set<String>> homes,
        Function<String, Reading> readings) {
    private static final int FULL_PERCENT = 90;
    private static final long STANDBY_LAG = 64L << 20;

    /** A node's vitals, or else why there are none. */
    record Reading(@Nullable Vitals vitals, String silence) {}

    /** A brake that is on, and why. */
    record Hold(Brake brake, String message) {}

    Brakes(ShardCluster cluster, Function<Step, Set<String>> homes, Function<String, Reading> readings) {
        this(Node.coordinatorOf(cluster).name(), cluster.wantedWorkers(), homes, readings);
    }

    Optional<Hold> against(Step step, List<Step> running) {
        Stream<String> source = step.shardGroup() == null ? Stream.empty() : step.sources().stream();
        return Stream.of(Stream.of(coordinator), source, arrivals(step).keySet().stream())
                .flatMap(nodes -> nodes)
                .flatMap(node -> check(node, step, running).stream())
                .min(comparing(Hold::brake));
    }

    private Optional<Hold> check(String node, Step step, List<Step> running) {
        Reading reading = readings.apply(node);
        Vitals vitals = reading.vitals();
        if (vitals == null) {
            return hold(Brake.NodeUnavailable, "held until " + node + " answers: " + reading.silence());
        }
        WorkerPool pool = pools.get(node);
        if (pool != null
                && arrivals(step).containsKey(node)
                && vitals.usedBytes() + arriving(List.of(step), node) + arriving(running, node)
                        > pool.storage().bytes() / 100 * FULL_PERCENT) {
            return hold(
                    Brake.LowDisk,
                    "held because " + node + " would be over " + FULL_PERCENT + "% of its "
                            + pool.storage().size() + ": raise storage.size");
        }
        if (vitals.standbyLagBytes() > STANDBY_LAG) {
            return hold(
                    Brake.StandbyLag,
                    "held until the standbys of " + node + " are less than " + Bytes.format(STANDBY_LAG) + " behind");
        }
        // The application may well wait for its own locks, so this never brings a plan to a stop.
        return vitals.waitingWrites() > 0 && !running.isEmpty()
                ? hold(
                        Brake.WritesWaiting,
                        "the application's writes wait on " + node + ", so no more steps start for now")
                : Optional.empty();
    }

    private long arriving(List<Step> steps, String node) {
        return steps.stream()
                .mapToLong(step -> arrivals(step).getOrDefault(node, 0L))
                .sum();
    }

    private Map<String, Long> arrivals(Step step) {
        if (step.type() != Step.Type.Distribute) {
            return step.arrivals();
        }
        Set<String> workers = homes.apply(step);
        return workers.stream().collect(toMap(worker -> worker, worker -> step.bytes() / workers.size()));
    }

    private static Optional<Hold> hold(Brake brake, String message) {
        return Optional.of(new Hold(brake, message));
    }
}
