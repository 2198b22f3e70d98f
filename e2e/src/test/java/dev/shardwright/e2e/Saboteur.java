package dev.shardwright.e2e;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Api;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Causes faults, and ends those that do not end by themselves. */
record Saboteur(Shop shop, Transfers transfers) {
    /** Past Patroni's ttl and one more of its rounds, so that a standby has had its chance. */
    private static final Duration FAILOVER = Duration.ofSeconds(50);

    /** Past Patroni's retry_timeout, so that a primary has to decide whether it may go on. */
    private static final Duration DOUBT = Duration.ofSeconds(15);

    private static final Duration FULL_DISK = Duration.ofSeconds(6);

    /** Returns the victim's name, once the cause has gone. */
    String strike(Fault fault) {
        return switch (fault.kind()) {
            case KillOperator -> on(Kube.operator(), Kube::crash);
            case KillPooler -> on(victim(fault, "pooler"), Kube::crash);
            case KillPrimary -> on(victim(fault, "primary"), Kube::crash);
            case DeletePrimary -> on(victim(fault, "primary"), this::forceDelete);
            case KillStandby -> on(victim(fault, "replica"), Kube::crash);
            case KillNode -> killNode(victim(fault, "primary").getSpec().getNodeName());
            case CutFromApi -> on(victim(fault, "primary"), pod -> cutBriefly(pod, "api"));
            case CutFromPeers -> on(victim(fault, "primary"), pod -> cutBriefly(pod, "peers"));
            case CutFromBoth -> on(victim(fault, "primary"), this::isolate);
            case StopApi -> {
                during(ClusterFaults::stopApiServer, () -> sleep(DOUBT));
                yield "the API server";
            }
            case FillDisk -> on(victim(fault, "primary"), this::fillDisk);
        };
    }

    private static String on(Pod pod, Consumer<Pod> action) {
        action.accept(pod);
        return pod.getMetadata().getName();
    }

    /** Not of the third worker while it is being removed, when its pods may go at any moment. */
    private Pod victim(Fault fault, String role) {
        var victim = new AtomicReference<Pod>();
        Kube.eventually(() -> {
            boolean leaving = shop.resource().wantedWorkers().size() < 3
                    && shop.resource().getStatus().workers().stream()
                            .noneMatch(worker -> worker.name().equals(Shop.worker(2)) && worker.shardGroups() > 1);
            List<Pod> candidates = pods(role).stream()
                    .filter(pod -> !(leaving && Shop.worker(2).equals(nodeOf(pod))))
                    .toList();
            assertThat(candidates).as("pods with the role %s", role).isNotEmpty();
            victim.set(fault.pick(candidates));
        });
        return victim.get();
    }

    List<Pod> pods(String role) {
        return shop.namespace().list(Pod.class).stream()
                .filter(pod -> role.equals(pod.getMetadata().getLabels().get(Api.ROLE_LABEL)))
                .filter(pod -> pod.getMetadata().getDeletionTimestamp() == null)
                .sorted(comparing(pod -> pod.getMetadata().getName()))
                .toList();
    }

    static String nodeOf(Pod pod) {
        return pod.getMetadata().getLabels().get(Api.NODE_LABEL);
    }

    private void forceDelete(Pod pod) {
        shop.namespace()
                .kubectl("delete", "pod", pod.getMetadata().getName(), "--force", "--grace-period=0", "--wait=false")
                .succeeded();
    }

    private String killNode(String node) {
        during(() -> ClusterFaults.killNode(node), this::awaitFailover);
        return node;
    }

    private void cutBriefly(Pod pod, String from) {
        during(() -> ClusterFaults.cut(pod, from), () -> sleep(DOUBT));
    }

    /** Clients still reach it, so nothing but the primary itself keeps it from taking their writes. */
    void isolate(Pod primary) {
        during(() -> ClusterFaults.cut(primary, "api", "peers"), () -> {
            waitAtMost(FAILOVER, () -> hasSuccessor(primary));
            // Time for both to take writes, if they are going to.
            sleep(Duration.ofSeconds(3));
        });
    }

    private boolean hasSuccessor(Pod primary) {
        return pods("primary").stream()
                .anyMatch(pod -> nodeOf(pod).equals(nodeOf(primary))
                        && !pod.getMetadata()
                                .getName()
                                .equals(primary.getMetadata().getName()));
    }

    private void fillDisk(Pod pod) {
        during(() -> ClusterFaults.fill(pod, 100), () -> {
            // So that it soon needs a new WAL segment. It may well crash over this, which is no error here.
            shop.exec(
                    pod.getMetadata().getName(),
                    "timeout 5 psql --command \"SELECT pg_logical_emit_message(false, 'filler', ''), pg_switch_wal() FROM generate_series(1, 8)\"");
            sleep(FULL_DISK);
        });
    }

    /** Writes may not return while the node is dead: the only pooler may have been on it. */
    private void awaitFailover() {
        long now = System.nanoTime();
        waitAtMost(FAILOVER, () -> transfers.flowingSince(now));
    }

    private static void during(Runnable fault, Runnable hold) {
        try {
            fault.run();
            hold.run();
        } finally {
            ClusterFaults.heal();
        }
    }

    private static void waitAtMost(Duration limit, BooleanSupplier done) {
        long deadline = System.nanoTime() + limit.toNanos();
        while (System.nanoTime() < deadline && !done.getAsBoolean()) {
            sleep(Duration.ofMillis(500));
        }
    }

    static void sleep(Duration duration) {
        long deadline = System.nanoTime() + duration.toNanos();
        while (System.nanoTime() < deadline) {
            LockSupport.parkNanos(deadline - System.nanoTime());
        }
    }
}
