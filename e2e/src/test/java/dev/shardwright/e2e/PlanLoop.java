package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Keeps plans running in the background: it scales from two workers to three and back, and approves what that takes. */
final class PlanLoop implements AutoCloseable {
    private final Shop shop;
    private final IntConsumer declare;
    private final Map<String, RebalancePlanStatus> ended = new ConcurrentHashMap<>();
    private final Thread thread;
    private volatile String state = "no plan yet";
    private volatile boolean started;
    private volatile boolean finishing;
    private volatile boolean stop;

    /** @param declare sets the number of workers in the spec */
    PlanLoop(Shop shop, IntConsumer declare) {
        this.shop = shop;
        this.declare = declare;
        declare.accept(3);
        thread = Thread.ofPlatform().daemon().start(this::run);
    }

    private void run() {
        while (!stop) {
            try {
                step();
            } catch (RuntimeException | AssertionError e) {
                // The API server may be stopped. If it lasts, finish() reports it.
                state = e.toString().lines().findFirst().orElseThrow();
            }
            LockSupport.parkNanos(Duration.ofMillis(700).toNanos());
        }
    }

    private void step() {
        ShardCluster cluster = shop.resource();
        List<RebalancePlan> plans = shop.namespace().list(RebalancePlan.class);
        plans.forEach(this::attend);
        if (plans.stream().anyMatch(plan -> !plan.getStatus().phase().ended())) {
            return;
        }
        int wanted = cluster.wantedWorkers().size();
        List<NodeStatus> workers = cluster.getStatus().workers();
        if (workers.size() != wanted || workers.stream().anyMatch(worker -> worker.shardGroups() == 0)) {
            state = "no plan for %d workers yet: %s"
                    .formatted(wanted, Kube.ready(cluster.getStatus()).message());
        } else if (wanted == 2 && finishing) {
            stop = true;
        } else {
            declare.accept(wanted == 2 ? 3 : 2);
        }
    }

    private void attend(RebalancePlan plan) {
        String name = plan.getMetadata().getName();
        RebalancePlanStatus status = plan.getStatus();
        if (!status.phase().ended()) {
            state = "%s %s %s: %s"
                    .formatted(
                            name,
                            status.phase(),
                            status.progress(),
                            Kube.ready(status).message());
            if (status.phase() == Phase.Running) {
                started = true;
            }
            if (status.phase() == Phase.AwaitingApproval) {
                shop.approve(plan);
            }
        } else if (!ended.containsKey(name)) {
            if (status.phase() == Phase.Failed) {
                System.out.printf(
                        "      %s failed: %s%n", name, Kube.ready(status).message());
                shop.shard("rebalance").succeeded();
            }
            ended.put(name, status);
        }
    }

    /** The live plan and its progress, in a few words. */
    String progress() {
        return state.split(":", 2)[0];
    }

    void awaitFirstPlan() {
        Kube.eventually(() -> assertThat(started).as("%s", state).isTrue());
    }

    /**
     * Returns the phases of the plans that have ended, once the cluster is at rest with two workers. A plan may have
     * failed, if it says why. With every fault healed, none may be stuck.
     */
    List<Phase> finish() {
        finishing = true;
        // Two plans may be left, and each gets the usual time.
        int before = ended.size();
        Kube.eventually(
                () -> assertThat(stop || ended.size() > before).as("%s", state).isTrue());
        Kube.eventually(() -> assertThat(stop).as("%s", state).isTrue());
        assertThat(ended.values())
                .allSatisfy(status -> assertThat(Kube.ready(status).message()).isNotBlank());
        return ended.values().stream().map(RebalancePlanStatus::phase).sorted().toList();
    }

    @Override
    public void close() {
        stop = true;
        Kube.eventually(() -> assertThat(thread.isAlive()).isFalse());
    }
}
