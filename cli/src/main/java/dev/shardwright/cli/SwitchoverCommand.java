package dev.shardwright.cli;

import dev.shardwright.api.Api;
import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.Replication;
import dev.shardwright.api.ShardCluster;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "switchover", description = "Have a node's synchronous standby take over from its primary.")
final class SwitchoverCommand implements Runnable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @ParentCommand
    private KubectlShard root;

    @Parameters(paramLabel = "NODE", description = "The coordinator or a worker, such as shop-main-0.")
    private String name = "";

    @Option(names = "--no-wait", description = "Only ask for it.")
    private boolean noWait;

    @Override
    public void run() {
        try (Resources resources = root.kubeconfig.connect()) {
            ShardCluster cluster = resources.clusterOfNode(name);
            Replication before = replication(cluster)
                    .orElseThrow(
                            () -> new Failure(name + " has no primary to switch over from: see kubectl shard status"));
            if (before.synchronous() == null) {
                throw new Failure(
                        name + " has no synchronous standby: set standbys in its spec, or see kubectl shard status");
            }
            resources.annotate(cluster, Api.SWITCHOVER_ANNOTATION + name, String.valueOf(before.timeline()));
            root.terminal.print("Asked " + before.primary() + " to hand over to " + before.synchronous() + ".");
            if (!noWait) {
                ShardCluster after = resources
                        .await(
                                cluster,
                                now -> replication(now)
                                        .filter(it -> it.timeline() > before.timeline())
                                        .isPresent(),
                                PATIENCE)
                        .orElseThrow(
                                () -> new Failure(
                                        "it has not happened yet, and still will: a running step goes first. See kubectl shard status"));
                root.terminal.print(replication(after).orElseThrow().primary() + " is the primary of " + name + ".");
            }
        }
    }

    private Optional<Replication> replication(ShardCluster cluster) {
        return cluster.getStatus().nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .map(NodeStatus::replication);
    }
}
