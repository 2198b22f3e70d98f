package dev.shardwright.cli;

import dev.shardwright.api.Api;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Top;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "top", description = "Show size and load by worker and shard group, and the heaviest keys.")
final class TopCommand implements Runnable {
    @ParentCommand
    private KubectlShard root;

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = KubectlShard.CLUSTER_DOC)
    private @Nullable String name;

    @Option(names = "--all", description = "List every shard group, not just the first 20.")
    private boolean all;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "Print the figures as json or yaml.")
    private @Nullable Format format;

    @Override
    public void run() {
        try (Resources resources = root.kubeconfig.connect()) {
            ShardCluster cluster = resources.cluster(name);
            Top top = Question.ask(resources, cluster, Api.TOP_REQUEST, Top.class);
            if (format == null) {
                root.terminal.print(new TopView(top, cluster.getStatus()).lines(all ? Integer.MAX_VALUE : 20));
            } else {
                root.terminal.print(format, top);
            }
        }
    }
}
