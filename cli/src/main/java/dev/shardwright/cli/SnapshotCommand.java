package dev.shardwright.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import tools.jackson.databind.JsonNode;

@Command(name = "snapshot", description = "Print the workers and the shard groups' sizes, for 'plan --snapshot'.")
final class SnapshotCommand implements Runnable {
    @ParentCommand
    private KubectlShard root;

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = KubectlShard.CLUSTER_DOC)
    private @Nullable String name;

    @Override
    public void run() {
        try (Resources resources = root.kubeconfig.connect()) {
            root.terminal.print(Format.json, Question.ask(resources, resources.cluster(name), "", JsonNode.class));
        }
    }
}
