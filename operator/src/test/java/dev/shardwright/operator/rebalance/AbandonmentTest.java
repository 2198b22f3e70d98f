package dev.shardwright.operator.rebalance;

import static dev.shardwright.operator.Fixtures.worker;
import static dev.shardwright.operator.Fixtures.workers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Rebalance;
import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus.Brake;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.Step;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.engine.Catalog;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Of four workers with two shard groups each, the spec has let go of the last two. */
class AbandonmentTest {
    private final Model model = new Model(4, 2, 8);

    @Test
    void onlyALostWorkerThatIsRetiredIsAbandonedAndOnlyOnRequest() {
        serving(List.of(worker(0), worker(2)));
        assertThat(Abandonment.requested(model.world())).isEmpty();
        assertThat(ask("shop-main-2@1").refusal().orElseThrow()).contains("serves");
        assertThat(ask("shop-main-3,nobody@1").refusal().orElseThrow()).contains("not a registered worker");
        assertThat(ask("shop-main-1@1").refusal()).isEmpty();
        assertThat(ask("shop-main-1@1").retired()).isFalse();
        assertThat(ask("shop-main-3@1").retired()).isTrue();
        serving(List.of());
        assertThat(ask(String.join(",", workers(4))).refusal().orElseThrow()).contains("no worker would be left");
    }

    @Test
    void bothRequestsSurviveTheCatalog() {
        for (Requests requests : List.of(new Requests("", ""), new Requests("a", ""), new Requests("", "b\n@1"))) {
            assertThat(Requests.parse(requests.text())).isEqualTo(requests);
        }
    }

    @Test
    void twoLostWorkersGoTogetherOnceBothLossesAreAccepted() {
        serving(workers(2));
        Abandonment abandonment = propose("shop-main-3,shop-main-2@1");
        assertThat(model.plan.getSpec().steps())
                .extracting(Step::lostShardGroups)
                .containsExactly(List.of("t/2", "t/6"), List.of("t/3", "t/7"));
        assertThat(abandonment.homes().values()).containsExactlyInAnyOrder(worker(0), worker(0), worker(1), worker(1));
        assertThat(model.decide().message()).contains("Automatic policy does not cover");
        assertThat(model.decide(model.approval(Action.Run, null)).phase()).isEqualTo(Phase.AwaitingApproval);
        assertThat(model.decide(accepting(null, worker(3))).message()).contains("lacks acceptDataLoss");
        assertThat(model.decide(accepting(1, worker(2), worker(3))).phase()).isEqualTo(Phase.Paused);
        assertThat(model.decide(accepting(null, worker(2), worker(3))).start()).hasSize(1);
        model.enter(Phase.Running);
        model.registered.retainAll(workers(2));
        assertThat(model.decide().phase()).isEqualTo(Phase.Succeeded);
    }

    @Test
    void anotherWorkerThatIsAwayHoldsThePlan() {
        serving(workers(2));
        propose("shop-main-3@1");
        assertThat(model.decide(accepting(null, worker(3))).brake()).isEqualTo(Brake.NodeUnavailable);
    }

    @Test
    void aWorkerThatServesAgainOrHoldsMoreSupersedesThePlan() {
        serving(workers(3));
        propose("shop-main-3@1");
        serving(workers(4));
        assertThat(model.decide(accepting(null, worker(3))).message()).contains("serves again");
        serving(workers(3));
        model.holders.set(0, worker(3));
        assertThat(model.decide(accepting(null, worker(3))).phase()).isEqualTo(Phase.Superseded);
    }

    private void serving(List<String> workers) {
        model.cluster =
                Fixtures.cluster(2, workers, Fixtures.rebalance(Rebalance.Approval.Automatic, Rebalance.Verify.None));
    }

    private Abandonment ask(String request) {
        model.cluster.getMetadata().setAnnotations(Map.of(RebalancePlan.ABANDON_ANNOTATION, request));
        return Abandonment.requested(model.world()).orElseThrow();
    }

    private Abandonment propose(String request) {
        Abandonment abandonment = ask(request);
        model.plan.setSpec(abandonment.draft(1, Map.of()));
        String placements = Fingerprints.placements(
                model.plan.getSpec().steps(), model.world().placement());
        model.entry = new Catalog.PlanEntry(
                1, model.plan.getSpec().digest(), Phase.AwaitingApproval, "", "", model.entry.workers(), placements);
        return abandonment;
    }

    private RebalanceApproval accepting(Integer throughStep, String... workers) {
        RebalanceApproval approval = model.approval(Action.Run, null);
        approval.setSpec(new RebalanceApprovalSpec(
                "shop-1", model.entry.digest(), null, Action.Run, throughStep, null, List.of(workers)));
        return approval;
    }
}
