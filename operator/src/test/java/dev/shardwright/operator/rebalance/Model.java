package dev.shardwright.operator.rebalance;

import static dev.shardwright.operator.Fixtures.worker;
import static dev.shardwright.operator.Fixtures.workers;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Rebalance;
import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanSpec;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Step;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.cluster.Load;
import dev.shardwright.operator.engine.Catalog;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Vitals;
import dev.shardwright.operator.kube.Job;
import dev.shardwright.operator.kube.Jobs;
import dev.shardwright.operator.sharding.Directory;
import dev.shardwright.operator.table.Survey;
import dev.shardwright.operator.table.Wishes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A cluster whose spec has just changed from some workers to others, and its plan. */
final class Model {
    private static final Survey NO_TABLES = new Survey(Map.of(), Map.of(), List.of());

    final List<String> registered;
    final List<String> holders;
    final Map<String, Job> jobs = new HashMap<>();
    ShardCluster cluster;
    RebalancePlan plan;
    Catalog.PlanEntry entry;

    Model(int from, int to, int shards) {
        this(from, to, shards, Fixtures.rebalance(Rebalance.Approval.Manual, Rebalance.Verify.None));
    }

    Model(int from, int to, int shards, Rebalance policy) {
        registered = new ArrayList<>(workers(Math.max(from, to)));
        holders = IntStream.range(0, shards)
                .mapToObj(shard -> worker(shard % from))
                .collect(toCollection(ArrayList::new));
        cluster = Fixtures.cluster(to, List.copyOf(registered), policy);
        propose(1L << 30).ifPresent(spec -> {
            plan = new RebalancePlan();
            plan.setMetadata(Fixtures.metadata("shop-1"));
            plan.setSpec(spec);
            entry = new Catalog.PlanEntry(
                    1,
                    spec.digest(),
                    Phase.AwaitingApproval,
                    "",
                    Fingerprints.inputs(world()),
                    Fingerprints.workers(cluster),
                    Fingerprints.placements(spec.steps(), world().placement()));
        });
    }

    World world() {
        Placement placement = Fixtures.placement(registered, holders);
        return new World(
                cluster,
                Fixtures.catalog(registered, Optional.ofNullable(entry), ""),
                placement,
                NO_TABLES,
                new Wishes(List.of(), List.of(), NO_TABLES, placement),
                new Directory(cluster, List.of(), placement, new Directory.Measures(Map.of(), Map.of()), null),
                Load.UNKNOWN,
                new Jobs.View(jobs, Instant.EPOCH));
    }

    Optional<RebalancePlanSpec> propose(long bytesEach) {
        return new Proposal(
                        world(),
                        world().placement().shardGroups().stream()
                                .collect(toMap(Placement.Placed::id, group -> bytesEach)))
                .draft(1, false)
                .plan();
    }

    void enter(Phase phase) {
        entry = new Catalog.PlanEntry(
                1, entry.digest(), phase, "", entry.inputs(), entry.workers(), entry.placements());
    }

    RebalanceApproval approval(Action action, Integer throughStep) {
        return approval(plan.getSpec().digest(), action, throughStep);
    }

    RebalanceApproval approval(String digest, Action action, Integer throughStep) {
        var approval = new RebalanceApproval();
        approval.setMetadata(Fixtures.metadata(action.name()));
        approval.setSpec(new RebalanceApprovalSpec("shop-1", digest, null, action, throughStep, null, null));
        return approval;
    }

    PlanDecision decide(RebalanceApproval... approvals) {
        return PlanDecision.of(
                plan,
                entry,
                List.of(approvals),
                world(),
                new Brakes(cluster, world()::homes, node -> new Brakes.Reading(new Vitals(0, 0, 0), "")));
    }

    void finish(Step step) {
        jobs.remove(Steps.session(1, step));
        if (step.type() == Step.Type.Move) {
            assertThat(holders.set(Integer.parseInt(step.shardGroup().substring(2)), step.target()))
                    .isEqualTo(step.source());
        } else {
            assertThat(holders).doesNotContain(step.source());
            registered.remove(step.source());
        }
    }
}
