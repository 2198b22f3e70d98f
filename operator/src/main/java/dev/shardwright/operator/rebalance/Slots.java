package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.ShardClusterSpec;
import dev.shardwright.api.Step;
import dev.shardwright.operator.engine.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which further steps may run beside those that do. */
final class Slots {
    private static final long SMALL_BYTES = 16L << 20;

    /** @param hold the first brake that kept a step from a free slot */
    record Filled(List<Step> start, Optional<Brakes.Hold> hold) {}

    private final ShardClusterSpec spec;
    private final Brakes brakes;
    private final Set<String> takingTurns;
    private final boolean splitsSideBySide;

    Slots(ShardClusterSpec spec, Placement placement, Brakes brakes) {
        this.spec = spec;
        this.brakes = brakes;
        this.splitsSideBySide = placement.abilities().splitsSideBySide();
        this.takingTurns = placement.colocationGroups().values().stream()
                .filter(Placement.Members::cutoversTakeTurns)
                .flatMap(members -> members.tables().stream())
                .collect(toSet());
    }

    /** Takes the steps in order, passing over those whose workers are busy or braked. */
    Filled fill(List<Step> active, List<Step> waiting) {
        var running = new ArrayList<>(active);
        var holds = new ArrayList<Brakes.Hold>();
        for (Step step : waiting) {
            if (running.size() < spec.rebalance().maxConcurrentMoves()
                    && workers(step).allMatch(worker -> hasRoom(worker, running))
                    && running.stream().noneMatch(other -> exclude(step, other))
                    && !(wouldCollide(step) && running.stream().anyMatch(this::wouldCollide))) {
                brakes.against(step, running).ifPresentOrElse(holds::add, () -> running.add(step));
            }
        }
        return new Filled(
                List.copyOf(running.subList(active.size(), running.size())),
                holds.stream().findFirst());
    }

    private boolean hasRoom(String worker, List<Step> running) {
        return running.stream()
                        .filter(other -> workers(other).anyMatch(worker::equals))
                        .count()
                < spec.movesPerWorker();
    }

    private static Stream<String> workers(Step step) {
        return Stream.concat(step.sources().stream(), step.arrivals().keySet().stream());
    }

    /** Citus's split locks its colocation group, and keeps its state in one piece of its source's memory. */
    private boolean exclude(Step one, Step other) {
        return !splitsSideBySide && (one.reshard() != null || other.reshard() != null);
    }

    /**
     * Cutovers that meet at a shared lock wait for each other with writes blocked, and can deadlock. A small move is
     * nearly all cutover, and a comparison draws one out.
     */
    private boolean wouldCollide(Step move) {
        return (move.bytes() < SMALL_BYTES || move.holdsWrites())
                && move.tables().stream().anyMatch(takingTurns::contains);
    }
}
