package dev.shardwright.operator.rebalance;

import static dev.shardwright.operator.Fixtures.worker;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.MaintenanceWindow;
import dev.shardwright.api.Rebalance;
import dev.shardwright.api.Rebalance.Approval;
import dev.shardwright.api.Rebalance.Verify;
import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import dev.shardwright.api.RebalancePlanStatus;
import dev.shardwright.api.RebalancePlanStatus.Brake;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardClusterSpec;
import dev.shardwright.api.Step;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Vitals;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** What lets an approved plan's steps start, and what holds them. */
class ControlsTest {
    private static final Rebalance AUTOMATIC = Fixtures.rebalance(Approval.Automatic, Verify.None);
    private static final ShardClusterSpec SPEC = Fixtures.cluster(4, List.of()).getSpec();
    private static final Vitals WELL = new Vitals(0, 0, 0);

    private static RebalanceApproval expiring(Model model, String time, Integer throughStep) {
        RebalanceApproval approval = model.approval(Action.Run, null);
        approval.setSpec(new RebalanceApprovalSpec(
                "shop-1", model.plan.getSpec().digest(), null, Action.Run, throughStep, time, null));
        return approval;
    }

    @Test
    void anExpiredApprovalStartsNothingAndKeepsItsGate() {
        var model = new Model(2, 4, 16);
        assertThat(model.decide(expiring(model, "1970-01-01T01:00:01+01:00", null))
                        .start())
                .isNotEmpty();
        for (String past : List.of("1970-01-01T01:00:00+01:00", "2999-01-01T00:00:00+99:00")) {
            PlanDecision decision = model.decide(expiring(model, past, null));
            assertThat(decision.phase()).isEqualTo(Phase.AwaitingApproval);
            assertThat(decision.message()).contains("has expired");
        }
        model.enter(Phase.Running);
        RebalanceApproval expired = expiring(model, "1969-01-01T00:00:00Z", 1);
        assertThat(model.decide(expired).phase()).isEqualTo(Phase.Paused);
        assertThat(model.decide(expired, model.approval(Action.Run, null)).start())
                .extracting(Step::number)
                .containsExactly(1);
    }

    @Test
    void theAutomaticPolicyRunsOnlySmallHarmlessPlansAndYieldsToAPause() {
        var small = new Model(2, 4, 16, AUTOMATIC);
        assertThat(small.decide().start()).isNotEmpty();
        assertThat(small.decide(small.approval(Action.Pause, null)).phase()).isEqualTo(Phase.Paused);

        assertThat(small.decide(expiring(small, "1969-01-01T00:00:00Z", null)).start())
                .isEmpty();

        Map.of(
                        "more than 10Gi", new Model(2, 4, 32, AUTOMATIC),
                        "drains a worker", new Model(4, 3, 12, AUTOMATIC),
                        "blocks writes", new Model(2, 4, 16, Fixtures.rebalance(Approval.Automatic, Verify.Checksum)))
                .forEach((why, model) -> {
                    assertThat(model.decide().phase()).isEqualTo(Phase.AwaitingApproval);
                    assertThat(model.decide().message()).contains(why);
                    assertThat(model.decide(model.approval(Action.Run, null)).start())
                            .isNotEmpty();
                });
    }

    @Test
    void aPauseOutlivesItsPlanUnderTheAutomaticPolicy() {
        var model = new Model(2, 4, 16, AUTOMATIC);
        model.plan.setStatus(
                new RebalancePlanStatus(1, List.of(), Phase.Superseded, null, null, 0, null, null, List.of()));
        assertThat(Gate.wasHeldBack(model.plan, List.of(model.approval(Action.Run, null))))
                .isFalse();
        assertThat(Gate.wasHeldBack(model.plan, List.of(model.approval(Action.Pause, null))))
                .isTrue();

        model.plan.setSpec(
                new Proposal(model.world(), Map.of()).draft(1, true).plan().orElseThrow());
        assertThat(Gate.of(model.plan, List.of(), model.cluster, Instant.EPOCH).action())
                .isNull();
        assertThat(Gate.wasHeldBack(model.plan, List.of())).isTrue();
    }

    @Test
    void askingForChecksumsSupersedesAPlanThatHasNone() {
        var model = new Model(2, 4, 16);
        model.cluster = Fixtures.cluster(4, model.registered, Fixtures.rebalance(Approval.Manual, Verify.Checksum));
        assertThat(model.decide(model.approval(Action.Run, null)).phase()).isEqualTo(Phase.Superseded);
    }

    @Test
    void nothingStartsOutsideAWindow() {
        var window = new MaintenanceWindow(List.of(), "3:00", "4:00", "UTC");
        var model = new Model(2, 4, 16, Fixtures.rebalance(Approval.Automatic, Verify.None, window));
        PlanDecision decision = model.decide();
        assertThat(decision.start()).isEmpty();
        assertThat(decision.brake()).isEqualTo(Brake.OutsideWindow);
        assertThat(decision.message()).contains("1970-01-01T03:00:00Z");
    }

    private static Step move(int source, int target, long bytes) {
        return new Step(
                0,
                Step.Type.Move,
                "t/0",
                worker(source),
                worker(target),
                List.of("t"),
                List.of(),
                bytes,
                null,
                null,
                null,
                null);
    }

    private static Brakes brakes(Map<String, Vitals> unwell) {
        return new Brakes(
                Fixtures.cluster(4, List.of()),
                step -> Set.of(),
                node -> new Brakes.Reading(unwell.getOrDefault(node, WELL), ""));
    }

    private static Optional<Brake> brake(Vitals source, Vitals target, Step... running) {
        return brakes(Map.of(worker(0), source, worker(2), target))
                .against(move(0, 2, 1L << 40), List.of(running))
                .map(Brakes.Hold::brake);
    }

    @Test
    void aBrakedWorkerHoldsOnlyItsOwnSteps() {
        Slots.Filled filled = new Slots(
                        SPEC,
                        Fixtures.placement(List.of(), List.of()),
                        brakes(Map.of(worker(2), new Vitals(10L << 40, 0, 0))))
                .fill(List.of(), List.of(move(0, 2, 1), move(2, 3, 1)));
        assertThat(filled.start()).containsExactly(move(2, 3, 1));
        assertThat(filled.hold()).map(Brakes.Hold::brake).contains(Brake.LowDisk);
    }

    @Test
    void smallMovesWhoseCutoversShareALockGoOneByOne() {
        var placement = new Placement(
                Set.of(),
                Map.of("t", new Placement.Members(List.of("t"), List.of(), List.of(), true)),
                List.of(),
                new Placement.References(Placement.Members.NONE, List.of(), 0),
                Set.of(),
                0,
                Placement.Interrupted.Nothing,
                List.of(),
                Fixtures.LIKE_CITUS);
        assertThat(new Slots(SPEC, placement, brakes(Map.of()))
                        .fill(List.of(), List.of(move(0, 2, 1), move(1, 3, 2), move(1, 3, 1 << 30)))
                        .start())
                .extracting(Step::bytes)
                .containsExactly(1L, 1L << 30);
    }

    @Test
    void eachBrakeHasItsCause() {
        var nearlyFull = new Vitals(15L << 39, 0, 0);
        assertThat(brake(WELL, nearlyFull)).isEmpty();
        assertThat(brake(WELL, nearlyFull, move(1, 2, 1L << 40))).contains(Brake.LowDisk);
        // Moving away is what a full worker needs.
        assertThat(brake(new Vitals(10L << 40, 0, 0), WELL)).isEmpty();
        assertThat(brake(new Vitals(0, 65L << 20, 0), WELL)).contains(Brake.StandbyLag);
        assertThat(brake(new Vitals(0, 0, 1), WELL)).isEmpty();
        assertThat(brake(new Vitals(0, 0, 1), WELL, move(1, 3, 1))).contains(Brake.WritesWaiting);
    }

    @Property(seed = "1", tries = 200)
    void noWorkerHasMoreMovesThanItsLimitAndNoSlotStaysIdle(@ForAll long seed) {
        var random = new Random(seed);
        List<Step> waiting = IntStream.range(0, 20)
                .mapToObj(n -> move(random.nextInt(2), 2 + random.nextInt(2), random.nextLong(1 << 25))
                        .numbered(n))
                .toList();
        Placement placement = Fixtures.placement(List.of(), List.of());
        List<Step> started = new Slots(SPEC, placement, brakes(Map.of()))
                .fill(List.of(), waiting)
                .start();
        Map<String, Long> load = started.stream()
                .flatMap(move -> Stream.of(move.source(), move.target()))
                .collect(toMap(worker -> worker, worker -> 1L, Long::sum));
        assertThat(started).hasSizeLessThanOrEqualTo(4).startsWith(waiting.getFirst());
        assertThat(load.values()).allMatch(moves -> moves <= 3);
        assertThat(waiting)
                .allMatch(move -> started.contains(move)
                        || started.size() == 4
                        || load.getOrDefault(move.source(), 0L) == 3
                        || load.getOrDefault(move.target(), 0L) == 3);
    }
}
