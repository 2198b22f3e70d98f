package dev.shardwright.operator.rebalance;

import static java.util.Objects.requireNonNull;

import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.Step;
import dev.shardwright.operator.cluster.Database;
import dev.shardwright.operator.cluster.Sizes;
import dev.shardwright.operator.engine.Catalog;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Tables;
import dev.shardwright.operator.kube.Jobs;
import dev.shardwright.operator.kube.StatusWriter;
import dev.shardwright.planner.Move;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the current plan one step further: decide, record the intent, act, report. */
record PlanDriver(Database database, Jobs jobs, StatusWriter statuses, RecentVitals vitals, Sizes sizes, World world) {
    private static final Logger LOG = LoggerFactory.getLogger(PlanDriver.class);
    private static final String CLEAN_UP = "clean up";
    private static final Duration WORTH_MEASURING = Duration.ofSeconds(4);

    Phase drive(RebalancePlan plan, Catalog.PlanEntry entry, Collection<RebalanceApproval> approvals) {
        PlanDecision decision = PlanDecision.of(
                plan,
                entry,
                approvals,
                world,
                new Brakes(world.cluster(), world::homes, vitals.of(database.connections())));
        boolean movesShardGroups = plan.getSpec().steps().stream().anyMatch(step -> step.type() == Step.Type.Move);
        PlanDecision shown = decision;
        if (decision.phase().ended()) {
            if (!entry.phase().ended()) {
                database.catalog()
                        .end(
                                entry,
                                decision.phase(),
                                decision.message(),
                                decision.phase() == Phase.Succeeded
                                        && !plan.getSpec().partial()
                                        && plan.getSpec().abandoned().isEmpty(),
                                Fingerprints.inputs(world));
            }
            shown = windDown().map(decision::windingDown).orElse(decision);
        } else if (!decision.start().isEmpty()) {
            if (entry.phase() == Phase.AwaitingApproval) {
                database.catalog().start(entry, movesShardGroups);
            }
            for (Step step : decision.start()) {
                String session = Steps.session(entry.sequence(), step);
                jobs.start(world.cluster(), session, () -> run(plan, step, session));
            }
        }
        statuses.write(
                plan,
                new PlanReport(plan, entry, shown, world, sizes.last(world.cluster())).status(arrived(plan, decision)));
        return shown.phase();
    }

    /** Sets about what interrupted moves have left, and says whether all else should wait for that. */
    boolean settlesCutover() {
        Placement.Interrupted interrupted = world.placement().interrupted();
        if (interrupted != Placement.Interrupted.Nothing) {
            cleanUp();
        }
        // Once it has failed, a node is away, and the plan's status has to say so.
        return interrupted == Placement.Interrupted.Cutover
                && world.jobs().get(CLEAN_UP).failures() == 0;
    }

    private void cleanUp() {
        if (jobs.of(world.cluster()).due(CLEAN_UP) && world.jobs().due(CLEAN_UP)) {
            jobs.start(world.cluster(), CLEAN_UP, () -> database.shards().cleanUp());
        }
    }

    /** Stops and drops whatever ended plans left behind. Says what it is waiting for, if anything. */
    Optional<String> windDown() {
        if (world.stepsRunning()) {
            database.shards().cancelSteps();
            return Optional.of("waiting for its running steps to stop");
        }
        // With a node away, the job is finished when it returns.
        if (world.placement().leftovers() == 0 || !world.unhealthyNodes().isEmpty()) {
            return Optional.empty();
        }
        cleanUp();
        Failure failure = world.jobs().get(CLEAN_UP).failure();
        return Optional.of(failure == null ? "dropping the copies that are left over" : failure.message());
    }

    private void run(RebalancePlan plan, Step step, String session) {
        switch (step.type()) {
            case Replicate ->
                database.shards().replicate(session, requireNonNull(step.target()), step.blocksWrites() != null);
            case Split, Merge -> database.shards().reshard(session, step);
            case Move -> database.shards().move(session, step);
            case Distribute -> {
                try (Tables.Distributor distributor = database.tables().distributor(session)) {
                    distributor.distribute(world.batch(step), Long.MAX_VALUE);
                }
            }
            case RemoveWorker -> {
                database.membership().deregister(requireNonNull(step.source()));
                statuses.announce(
                        world.cluster(), "WorkerRemoved", step.source() + " is empty and has left the cluster");
            }
            case AbandonWorker -> {
                List<String> lost = plan.getSpec().abandoned();
                database.shards().abandon(session, lost, new Abandonment(world, lost).homes());
                statuses.warn(
                        world.cluster(),
                        "WorkerAbandoned",
                        "the data on " + String.join(", ", lost) + " has been given up");
            }
        }
    }

    /** Asking disturbs every worker, which is worth it only for moves that take a while. */
    private Map<String, Long> arrived(RebalancePlan plan, PlanDecision decision) {
        Instant longAgo = world.jobs().now().minus(WORTH_MEASURING);
        boolean slow = plan.getStatus().steps().stream()
                .anyMatch(step -> decision.active().contains(step.number())
                        && step.startedAt() != null
                        && Instant.parse(step.startedAt()).isBefore(longAgo));
        try {
            return slow ? database.shards().bytesArrived() : Map.of();
        } catch (JdbiException e) {
            LOG.debug(
                    "Could not measure the progress of {}: {}",
                    plan.getMetadata().getName(),
                    Failure.of(e).message());
            return Map.of();
        }
    }
}
