package dev.shardwright.operator.rebalance;

import static dev.shardwright.operator.Fixtures.workers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Api;
import dev.shardwright.api.Limits;
import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import dev.shardwright.api.RebalancePlanSpec;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.Step;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.kube.Job;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Proposes plans and plays them out on a model of a cluster. */
class PlanTest {
    @Property(seed = "1", tries = 200)
    void anApprovedPlanRunsEachStepOnceWithinItsGateWhateverEndsFirst(
            @ForAll @IntRange(min = 1, max = 6) int from,
            @ForAll @IntRange(min = 1, max = 6) int to,
            @ForAll @IntRange(min = 6, max = 40) int shards,
            @ForAll @IntRange(min = 1, max = 50) int gate,
            @ForAll long seed) {
        var model = new Model(from, to == from ? to + 1 : to, shards + 2);
        var random = new Random(seed);
        var running = new ArrayList<Step>();
        var finished = new ArrayList<Integer>();
        PlanDecision decision;
        while ((decision = model.decide(model.approval(Action.Run, gate))).phase() == Phase.Running) {
            model.enter(Phase.Running);
            running.addAll(decision.start());
            running.forEach(step -> model.jobs.put(Steps.session(1, step), new Job(true, 0, 0, null, Instant.EPOCH)));
            assertThat(running).hasSizeBetween(1, 4);
            Step next = running.remove(random.nextInt(running.size()));
            if (random.nextInt(4) == 0) {
                model.jobs.remove(Steps.session(1, next));
            } else {
                model.finish(next);
                finished.add(next.number());
            }
        }
        int steps = model.plan.getSpec().steps().size();
        assertThat(finished)
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, Math.min(gate, steps)).boxed().toList());
        assertThat(decision.phase()).isEqualTo(gate < steps ? Phase.Paused : Phase.Succeeded);
        if (decision.phase() == Phase.Succeeded) {
            assertThat(model.registered)
                    .containsExactlyElementsOf(model.cluster.wantedWorkers().keySet())
                    .containsAll(model.holders);
        }
    }

    @Property(seed = "1")
    void theMostRestrictiveApprovalWins(@ForAll Set<Action> actions) {
        var model = new Model(2, 4, 16);
        PlanDecision decision = model.decide(
                actions.stream().map(action -> model.approval(action, null)).toArray(RebalanceApproval[]::new));
        Map<Action, Phase> phases = Map.of(
                Action.Run,
                Phase.Running,
                Action.Pause,
                Phase.Paused,
                Action.Abort,
                Phase.Aborted,
                Action.Reject,
                Phase.Rejected);
        Phase expected = Stream.of(Action.Reject, Action.Abort, Action.Pause, Action.Run)
                .filter(actions::contains)
                .findFirst()
                .map(phases::get)
                .orElse(Phase.AwaitingApproval);
        assertThat(decision.phase()).isEqualTo(expected);
        assertThat(decision.start().isEmpty()).isEqualTo(expected != Phase.Running);
    }

    @Test
    void theDigestIgnoresSizesButNotTheClusterOrTheSequence() {
        var model = new Model(2, 4, 16);
        RebalancePlanSpec spec = model.plan.getSpec();
        assertThat(model.propose(2L << 30).orElseThrow().digest()).isEqualTo(spec.digest());
        for (String other : List.of(
                Fingerprints.plan("another", 1, spec.steps()), Fingerprints.plan(spec.clusterUid(), 2, spec.steps()))) {
            assertThat(model.decide(model.approval(other, Action.Run, null)).phase())
                    .isEqualTo(Phase.AwaitingApproval);
        }
    }

    /** Plans in users' clusters, and approvals in their Git, hold digests that were made this way. */
    @Test
    void theDigestsFormatStaysAsReleased() {
        var step = new Step(
                1,
                Step.Type.Move,
                "t/0",
                "a",
                "b",
                List.of("t"),
                List.of(),
                5,
                null,
                Step.Verification.None,
                null,
                null);
        // printf '%s' '["uid",7,[[1,"Move","t/0","a","b",["t"],[],null,"None"]]]' | sha256sum
        assertThat(Fingerprints.plan("uid", 7, List.of(step)))
                .isEqualTo("sha256:8838a84987178ef3dedcfc3fb1f6121b052f1dbae164d29384a2534168a1287b");
    }

    @Test
    void aStepDoneByOtherMeansSupersedesAPlanThatHasNotStarted() {
        var model = new Model(2, 4, 16);
        model.finish(model.plan.getSpec().steps().getFirst());
        assertThat(model.decide(model.approval(Action.Run, null)).phase()).isEqualTo(Phase.Superseded);
    }

    @Test
    void onlyHardFailuresEndAPlan() {
        var model = new Model(2, 4, 16);
        String first = Steps.session(1, model.plan.getSpec().steps().getFirst());
        model.jobs.put(first, new Job(false, 50, 4, new Failure("lock timeout", "55P03"), Instant.EPOCH));
        assertThat(model.decide(model.approval(Action.Run, null)).phase()).isEqualTo(Phase.Running);
        model.jobs.put(first, new Job(false, 5, 5, new Failure("disk full", "53100"), Instant.EPOCH));
        assertThat(model.decide(model.approval(Action.Run, null)))
                .extracting(PlanDecision::phase)
                .isEqualTo(Phase.Failed);
    }

    @Test
    void aDeadWorkerNeitherCausesAPlanNorLetsOneGoOn() {
        var model = new Model(2, 4, 16);
        assertThat(Proposal.allowed(model.world())).isTrue();
        model.cluster = Fixtures.cluster(4, workers(3));
        assertThat(Proposal.allowed(model.world())).isFalse();
        assertThat(model.decide(model.approval(Action.Run, null)).start()).isEmpty();
    }

    @Test
    void aDeclinedPlanIsProposedAgainOnlyAfterAChangeOrARequest() {
        var model = new Model(2, 4, 16);
        model.enter(Phase.Rejected);
        assertThat(Proposal.allowed(model.world())).isFalse();
        model.cluster.getMetadata().getAnnotations().put(Api.REBALANCE_ANNOTATION, "now");
        assertThat(Proposal.allowed(model.world())).isTrue();
    }

    @Test
    void aWorkerThatNoDiskCanEmptyIsNotRemoved() {
        RebalancePlanSpec spec = new Model(2, 1, 8).propose(1L << 40).orElseThrow();
        assertThat(spec.steps()).hasSize(3).allMatch(step -> step.type() == Step.Type.Move);
        assertThat(spec.notes()).anyMatch(note -> note.contains("no disk has room"));
    }

    @Test
    void tooMuchWorkIsCutOffBeforeAnyWorkerIsRemoved() {
        RebalancePlanSpec spec = new Model(2, 1, 4096).plan.getSpec();
        assertThat(spec.partial()).isTrue();
        assertThat(spec.steps()).hasSize(Limits.STEPS_PER_PLAN).allMatch(step -> step.type() == Step.Type.Move);
    }
}
