package dev.shardwright.e2e;

import static dev.shardwright.e2e.Kube.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A worker's only copy is destroyed. */
class AbandonIT {
    private static final String LOST = Shop.worker(2);
    private static final String VOLUME = "data-" + LOST + "-0";

    @Test
    @Tag("long")
    void aLostWorkersShardsAreGivenUpOnlyWithAnApprovalThatAcceptsTheLoss() {
        Shop shop = SharedShop.with(3);
        Namespace namespace = shop.namespace();
        int held = Collections.frequency(shop.engine().placements("public.accounts"), LOST);
        List<Long> keys = LongStream.range(0, 100)
                .filter(key -> shop.engine().workerOf("public.accounts", key).equals(LOST))
                .boxed()
                .toList();
        assertThat(shop.shard("abandon", LOST).failed()).contains("serves");

        Kube.withoutOperator(() -> {
            namespace
                    .kubectl("delete", "statefulset/" + LOST, "--cascade=foreground")
                    .succeeded();
            namespace
                    .kubectl(
                            "delete", "pvc/" + VOLUME, "configmap/" + LOST + "-config", "configmap/" + LOST + "-leader")
                    .succeeded();
        });
        assertThat(namespace.awaitReason(ShardCluster.class, "shop", "DataLost"))
                .contains(LOST, "public.accounts/");
        assertThat(shop.shard("abandon", LOST).succeeded()).contains("retire");
        assertThat(shop.livePlans()).isEmpty();

        namespace.apply(SharedShop.manifest(Manifests.pool("main", 2, "retire: [" + LOST + "]")));
        RebalancePlan plan = shop.awaitPlan();
        String name = plan.getMetadata().getName();
        assertThat(plan.getSpec().steps()).singleElement().satisfies(step -> {
            assertThat(step.lostShardGroups()).hasSize(held);
            assertThat(step.tables()).contains("public.accounts", "public.entries", "public.gated");
        });
        namespace.apply(Manifests.approval(name + "-careless", plan));
        namespace.awaitReason(RebalanceApproval.class, name + "-careless", "DataLossNotAccepted");
        eventually(
                () -> assertThat(shop.awaitPhase(plan, Phase.AwaitingApproval)).contains("lacks acceptDataLoss"));
        assertThat(shop.shard("approve", name, "--yes").failed()).contains("--accept-data-loss " + LOST);

        shop.shard("approve", name, "--yes", "--accept-data-loss", LOST).succeeded();
        shop.awaitPhase(plan, Phase.Succeeded);
        shop.awaitReady();
        eventually(() -> assertThat(shop.pod(LOST)).isNull());
        assertThat(shop.engine().registeredWorkers()).doesNotContain(LOST);
        assertThat(namespace.get(PersistentVolumeClaim.class, VOLUME)).isNotNull();
        assertThat(shop.sql("SELECT count(*) FROM accounts")).containsExactly(String.valueOf(100 - keys.size()));

        long first = keys.getFirst();
        assertThatThrownBy(() -> shop.sqlFor("accounts", first, "INSERT INTO entries VALUES (" + first + ", 0, 1)"))
                .hasMessageContaining("foreign key");
        keys.forEach(key -> shop.sqlFor(
                "accounts",
                key,
                "BEGIN; INSERT INTO accounts VALUES (%d); INSERT INTO gated VALUES (%1$d); COMMIT".formatted(key)));
        try (var ledger = new Ledger(shop)) {
            ledger.awaitProgress();
            assertThat(ledger.errors()).isEmpty();
        }
        eventually(() -> assertThat(shop.engine().leftovers()).isEmpty());
        SharedShop.with(2);
    }
}
