package dev.shardwright.e2e;

import static dev.shardwright.e2e.Kube.eventually;
import static dev.shardwright.e2e.Kube.stays;
import static dev.shardwright.e2e.Manifests.approval;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.DistributedTable;
import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Step;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows change node only through an approved plan, and only as that plan says. */
class ApprovalIT {
    private Shop shop;
    private Namespace namespace;
    private List<String> before;
    private RebalancePlan plan;

    /** Three workers with a plan to go to two, or two with a plan to go to three: whichever is nearer. */
    @BeforeEach
    void proposeAPlan() {
        int workers = SharedShop.get().engine().registeredWorkers().size() == 2 ? 2 : 3;
        shop = SharedShop.with(workers);
        namespace = shop.namespace();
        before = placements();
        SharedShop.declare(5 - workers);
        plan = shop.awaitPlan();
    }

    private List<String> placements() {
        return shop.engine().placements("public.accounts");
    }

    private String name() {
        return plan.getMetadata().getName();
    }

    private int shardOf(Step move) {
        return shop.engine().positionOf(move.shardGroup());
    }

    @Test
    void aPlanWaitsUnderLoadAndThenDoesExactlyWhatItSaid() {
        try (var ledger = new Ledger(shop)) {
            namespace.apply(approval("wrong", plan).replaceFirst("sha256:.{4}", "sha256:0000"));
            namespace.awaitReason(RebalanceApproval.class, "wrong", "DigestMismatch");
            assertThat(shop.shard("plan").succeeded())
                    .contains(plan.getSpec().digest(), "AwaitingApproval", "shop-main-2");
            namespace.kubectlWith("no\n", "shard", "approve").failed();
            String forGit = shop.shard("approve", "-o", "yaml").succeeded();
            assertThat(forGit).contains(plan.getSpec().digest()).doesNotContain("approver");
            assertThat(namespace
                            .kubectl(
                                    "patch",
                                    "rebalanceplan",
                                    name(),
                                    "--type",
                                    "merge",
                                    "--patch",
                                    "{\"spec\": {\"sequence\": 99}}")
                            .failed())
                    .contains("immutable");

            // Neither an unrelated table nor an unrelated edit supersedes it.
            shop.sql("CREATE TABLE unrelated (id int PRIMARY KEY)");
            String unrelated = Manifests.distributed("unrelated", "table: unrelated, shardKey: id, shards: 2");
            namespace.apply(unrelated);
            shop.setRebalance("{\"maxConcurrentMoves\": 5}");
            namespace.awaitReason(DistributedTable.class, "unrelated", "Distributed");
            shop.awaitReady();
            stays(() -> assertThat(shop.status(plan).phase()).isEqualTo(Phase.AwaitingApproval));
            assertThat(placements()).isEqualTo(before);

            namespace.kubectlWith("yes\n", "shard", "approve").succeeded();
            assertThat(namespace.get(RebalanceApproval.class, name()).getSpec().approver())
                    .isEqualTo("kubernetes-admin");
            shop.shard("watch", name(), "--timeout", "4m").succeeded();
            assertThat(ledger.errors()).isEmpty();
            namespace.delete(unrelated);
            shop.engine().drop("public.unrelated");
        }
        var expected = new ArrayList<>(before);
        plan.getSpec().steps().stream()
                .filter(step -> step.type() == Step.Type.Move)
                .forEach(move -> expected.set(shardOf(move), move.target()));
        assertThat(placements()).isEqualTo(expected).isNotEqualTo(before);
        assertThat(shop.status(plan).bytesCopied()).isEqualTo(plan.getSpec().bytesToCopy());
        assertThat(shop.engine().leftovers()).isEmpty();
        namespace.awaitReason(RebalanceApproval.class, name(), "PlanEnded");
    }

    @Test
    void aPlanMadeForOtherPlacementsIsSuperseded() {
        Set<Integer> planned = plan.getSpec().steps().stream()
                .filter(step -> step.type() == Step.Type.Move)
                .map(this::shardOf)
                .collect(toSet());
        int other = IntStream.range(0, before.size())
                .filter(shard -> !planned.contains(shard))
                .findFirst()
                .orElseThrow();
        shop.engine()
                .moveByHand(
                        "public.accounts", other, Shop.worker(before.get(other).equals(Shop.worker(0)) ? 1 : 0));
        List<String> changed = placements();

        shop.approve(plan);
        assertThat(shop.awaitPhase(plan, Phase.Superseded)).contains("by other means");
        RebalancePlan successor = shop.awaitPlan(plan);
        stays(() -> assertThat(shop.status(successor).phase()).isEqualTo(Phase.AwaitingApproval));
        assertThat(placements()).isEqualTo(changed);
        shop.run(successor);
    }

    @Test
    @AboveTheEngine
    @Tag("long")
    void anOldApprovalStartsNothingEvenAfterTheClusterIsRecreated() {
        String old = approval(name(), plan);
        String spec = namespace
                                .get(ShardCluster.class, "shop")
                                .getSpec()
                                .workerPools()
                                .getFirst()
                                .workers()
                        == 2
                ? Manifests.pool("main", 2)
                : Manifests.pool("main", 3);
        namespace.kubectl("delete", "shardcluster", "shop").succeeded();
        namespace.apply(old, SharedShop.manifest(spec));
        RebalancePlan successor = shop.awaitPlan(plan);
        assertThat(successor.getSpec().sequence()).isGreaterThan(plan.getSpec().sequence());

        // Nor does the old digest under the new name, or the old plan brought back from a backup of the resources.
        namespace.apply(approval("renamed", plan)
                .replace("plan: " + name(), "plan: " + successor.getMetadata().getName()));
        eventually(() -> assertThat(namespace.get(RebalancePlan.class, name())).isNull());
        var restored = new RebalancePlan();
        restored.setMetadata(new ObjectMetaBuilder()
                .withName(name())
                .withNamespace(namespace.name())
                .build());
        restored.setSpec(plan.getSpec());
        Kube.CLIENT.resource(restored).create();
        shop.awaitPhase(plan, Phase.Superseded);
        namespace.awaitReason(RebalanceApproval.class, "renamed", "DigestMismatch");
        stays(() -> assertThat(shop.status(successor).phase()).isEqualTo(Phase.AwaitingApproval));
        assertThat(placements()).isEqualTo(before);
        shop.run(successor);
    }

    @Test
    @AboveTheEngine
    @Tag("long")
    void aPlanThatWasTamperedWithNeverRuns() {
        Kube.withoutOperator(() -> {
            String json = namespace
                    .kubectl("get", "rebalanceplan", name(), "--output", "json")
                    .succeeded();
            namespace.kubectl("delete", "rebalanceplan", name()).succeeded();
            namespace
                    .kubectlWith(
                            json.replaceFirst("\"target\": \"[^\"]*\"", "\"target\": \"shop-coordinator\""),
                            "create",
                            "--filename",
                            "-")
                    .succeeded();
            shop.approve(plan);
        });
        shop.awaitPhase(plan, Phase.Superseded);
        RebalancePlan successor = shop.awaitPlan(plan);
        assertThat(placements()).isEqualTo(before);
        shop.run(successor);
    }

    @Test
    @AboveTheEngine
    void gatesAndPausesHoldAPlanBack() {
        shop.approve(plan, "throughStep: 1");
        assertThat(shop.awaitPhase(plan, Phase.Paused)).contains("after step 1");
        assertThat(shop.status(plan).progress()).startsWith("1/");
        List<String> afterOne = placements();

        // An emergency pause outlasts a GitOps controller that heals the approval.
        shop.shard("pause").succeeded();
        shop.approve(plan);
        eventually(() -> assertThat(shop.awaitPhase(plan, Phase.Paused)).contains(name() + "-pause"));
        namespace.kubectl("delete", "rebalanceapproval", name()).succeeded();
        shop.shard("resume").succeeded();
        eventually(() -> assertThat(shop.awaitPhase(plan, Phase.Paused)).contains("approval was deleted"));
        assertThat(placements()).isEqualTo(afterOne).isNotEqualTo(before);
        shop.run(plan);
    }

    @Test
    @AboveTheEngine
    void aRejectedPlanIsNotProposedAgainUntilSomeoneAsks() {
        shop.shard("reject", "--yes").succeeded();
        shop.awaitPhase(plan, Phase.Rejected);
        shop.approve(plan);
        stays(() -> assertThat(shop.livePlans()).isEmpty());
        assertThat(placements()).isEqualTo(before);

        shop.shard("rebalance").succeeded();
        shop.run(shop.awaitPlan(plan));
    }
}
