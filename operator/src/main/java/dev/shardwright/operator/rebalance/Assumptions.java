package dev.shardwright.operator.rebalance;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.RebalancePlanStatus;
import dev.shardwright.api.Reshard;
import dev.shardwright.api.Step;
import dev.shardwright.operator.engine.Catalog;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.planner.Move;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A plan's steps set against the cluster as it is. Progress is read from the real placements, never remembered.
 *
 * @param done the numbers of the steps whose effect is there
 * @param broken why the plan no longer fits the cluster
 */
record Assumptions(Set<Integer> done, Optional<String> broken) {

    static Assumptions check(List<Step> steps, Catalog.PlanEntry entry, World world) {
        var facts = new Facts(steps, world);
        Set<Integer> done = steps.stream().filter(facts::done).map(Step::number).collect(toSet());
        Optional<String> returned = steps.stream()
                .filter(step -> step.type() == Step.Type.AbandonWorker && !done.contains(step.number()))
                .map(step -> requireNonNull(step.source()))
                .filter(worker -> !world.lost(worker))
                .findFirst();
        Optional<String> broken;
        if (!Fingerprints.workers(world.cluster()).equals(entry.workers())) {
            broken = Optional.of("the spec's workers or weights changed");
        } else if (returned.isPresent()) {
            broken = Optional.of(returned.get() + " serves again, and keeps its data");
        } else if (entry.phase() == RebalancePlanStatus.Phase.AwaitingApproval && !done.isEmpty()) {
            broken = Optional.of("step " + Collections.min(done) + " was done by other means");
        } else if (!Fingerprints.placements(steps, world.placement()).equals(entry.placements())) {
            broken = Optional.of("shard groups were moved, split or dropped by other means");
        } else {
            broken = steps.stream()
                    .filter(step -> !done.contains(step.number()) && !facts.stillPossible(step))
                    .findFirst()
                    .map(step -> "step " + step.number() + " (" + step.summary()
                            + ") no longer matches the tables, their placement, their rules or rebalance.verify");
        }
        return new Assumptions(done, broken);
    }

    private static final class Facts {
        private final World world;
        private final Placement placement;
        private final Map<String, Placement.Placed> groups;
        /** Each shard group's worker, by its colocation group and its keys. */
        private final Map<List<Object>, String> byKeys = new HashMap<>();

        private final Set<String> spreadTables;
        private final List<Step> distributions;
        /** The workers that hold a shard group which the plan does not take away. */
        private final Set<String> occupied;

        Facts(List<Step> steps, World world) {
            this.world = world;
            placement = world.placement();
            groups = world.shardGroups();
            placement
                    .shardGroups()
                    .forEach(group -> byKeys.put(List.of(group.colocationGroup(), group.keys()), group.worker()));
            spreadTables = Stream.concat(
                            placement.colocationGroups().values().stream(),
                            Stream.of(placement.references().members()))
                    .flatMap(members -> members.tables().stream())
                    .collect(toSet());
            distributions =
                    world.survey().batches().stream().map(Steps::distribute).toList();
            occupied = Outlook.of(steps, placement, Map.of()).keySet();
        }

        boolean done(Step step) {
            return switch (step.type()) {
                case Replicate ->
                    placement.workers().contains(step.target())
                            && !placement.references().missingOn().contains(step.target());
                case Move ->
                    group(step)
                            .filter(group -> group.worker().equals(step.target()))
                            .isPresent();
                case Split, Merge -> {
                    Reshard reshard = requireNonNull(step.reshard());
                    yield reshard.children().stream()
                            .allMatch(child -> child.worker()
                                    .equals(byKeys.get(List.of(reshard.colocationGroup(), child.keys()))));
                }
                case Distribute -> spreadTables.containsAll(step.tables());
                case RemoveWorker, AbandonWorker -> !placement.workers().contains(step.source());
            };
        }

        boolean stillPossible(Step step) {
            return switch (step.type()) {
                case Replicate ->
                    placement.workers().contains(step.target())
                            && sameEffect(step, Steps.replicate(requireNonNull(step.target()), placement.references()));
                case Move ->
                    placement.workers().contains(step.target())
                            && group(step)
                                    .filter(group -> world.directory().allows(group, requireNonNull(step.target())))
                                    .filter(group -> sameEffect(
                                            step, Steps.move(group, requireNonNull(step.target()), 0, world)))
                                    .isPresent();
                case Split, Merge -> stillPossible(step, requireNonNull(step.reshard()));
                case Distribute ->
                    distributions.stream()
                            .anyMatch(now -> now.layouts().equals(step.layouts()) && sameEffect(step, now));
                case RemoveWorker -> !occupied.contains(step.source());
                case AbandonWorker ->
                    step.equals(Steps.abandon(requireNonNull(step.source()), placement)
                            .numbered(step.number()));
            };
        }

        private boolean stillPossible(Step step, Reshard reshard) {
            if (!groups.keySet().containsAll(step.shardGroups())
                    || !placement.workers().containsAll(step.arrivals().keySet())) {
                return false;
            }
            Step now = Steps.reshard(
                    step.shardGroups().stream().map(groups::get).toList(),
                    reshard.children(),
                    reshard.newKeys(),
                    0,
                    world);
            return sameEffect(step, now) && step.layouts().equals(now.layouts()) && reshard.equals(now.reshard());
        }

        private Optional<Placement.Placed> group(Step step) {
            return Optional.ofNullable(groups.get(step.shardGroup()));
        }

        private static boolean sameEffect(Step planned, Step now) {
            return Objects.equals(planned.source(), now.source())
                    && planned.tables().equals(now.tables())
                    && planned.verification() == now.verification()
                    && Objects.equals(planned.blocksWrites(), now.blocksWrites());
        }
    }
}
