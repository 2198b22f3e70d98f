package dev.shardwright.cli;

import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.ShardCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "abandon",
        description = "Ask for a plan that gives up lost workers' data. Nothing is lost until it is approved.")
final class AbandonCommand implements Runnable {
    @ParentCommand
    private KubectlShard root;

    @Parameters(arity = "1..*", paramLabel = "WORKER", split = ",", description = "Every worker that is lost for good.")
    private List<String> workers = new ArrayList<>();

    @Option(names = "--cluster", paramLabel = "CLUSTER", description = KubectlShard.CLUSTER_DOC)
    private @Nullable String name;

    @Override
    public void run() {
        try (Resources resources = root.kubeconfig.connect()) {
            ShardCluster cluster = resources.cluster(name);
            workers.forEach(worker -> requireLost(cluster, worker));
            String all = String.join(",", workers);
            resources.annotate(cluster, RebalancePlan.ABANDON_ANNOTATION, all + "@" + Instant.now());
            Terminal terminal = root.terminal;
            terminal.print("Asked for a plan that abandons " + all
                    + ". If it is refused, the cluster gets the Event AbandonRefused.");
            cluster.wantedWorkers().forEach((worker, pool) -> {
                if (workers.contains(worker)) {
                    terminal.print("The plan waits until you add " + worker + " to 'retire' of the pool " + pool.name()
                            + ". A new worker then takes its place, unless you lower 'workers' too.");
                }
            });
            String target = cluster.getMetadata().getName() + " -n "
                    + cluster.getMetadata().getNamespace();
            terminal.print("To see what is lost: kubectl shard plan " + target);
            terminal.print("To give it up: kubectl shard approve " + target + " --accept-data-loss " + all);
        }
    }

    private static void requireLost(ShardCluster cluster, String worker) {
        NodeStatus status = cluster.getStatus().workers().stream()
                .filter(node -> node.name().equals(worker))
                .findFirst()
                .orElseThrow(
                        () -> new Failure("cluster " + cluster.getMetadata().getName() + " has no worker " + worker));
        if (status.state().serves()) {
            throw new Failure(worker + " serves, so it is not abandoned: retire it, and a plan drains it");
        }
    }
}
