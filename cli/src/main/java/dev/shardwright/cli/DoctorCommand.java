package dev.shardwright.cli;

import dev.shardwright.api.Advice;
import dev.shardwright.api.Api;
import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.ShardCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import tools.jackson.databind.JsonNode;

@Command(
        name = "doctor",
        description = "Show what needs attention in a cluster, with evidence and fixes. Exits with 3 if anything does.")
final class DoctorCommand implements Callable<Integer> {
    private static final int FOUND = 3;
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final String GROUP_PATH = "/apis/" + Api.GROUP + "/" + Api.VERSION;

    @ParentCommand
    private KubectlShard root;

    @Parameters(arity = "0..1", paramLabel = "CLUSTER", description = KubectlShard.CLUSTER_DOC)
    private @Nullable String name;

    @Option(names = "--cached", description = "Show the last look's findings, and ask for no new one.")
    private boolean cached;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "Print the problems as json or yaml.")
    private @Nullable Format format;

    @Override
    public Integer call() {
        try (Resources resources = root.kubeconfig.connect()) {
            ShardCluster cluster = resources.cluster(name);
            Optional<String> unseen = cached || !serves(cluster) ? Optional.empty() : look(resources, cluster);
            var view = DoctorView.of(
                    cluster.getMetadata().getName(),
                    everything(resources, cluster.getMetadata().getNamespace()),
                    resources.currentPlan(cluster).map(Plans::name),
                    unseen);
            if (format == null) {
                root.terminal.print(view.lines());
            } else {
                root.terminal.print(format, view);
            }
            return view.problems().isEmpty() ? ExitCode.OK : FOUND;
        }
    }

    private static boolean serves(ShardCluster cluster) {
        NodeStatus coordinator =
                cluster.getStatus() == null ? null : cluster.getStatus().coordinator();
        return coordinator != null && coordinator.state().serves();
    }

    /** Has the operator look now, and returns why it could not see everything. */
    private Optional<String> look(Resources resources, ShardCluster cluster) {
        String request = UUID.randomUUID().toString();
        String path = "/api/v1/namespaces/" + cluster.getMetadata().getNamespace() + "/configmaps/"
                + Advice.configMap(cluster.getMetadata().getName());
        try {
            resources.annotate(cluster, Advice.REQUEST_ANNOTATION, request);
            for (Instant end = Instant.now().plus(PATIENCE); Instant.now().isBefore(end); ) {
                JsonNode answer = resources.read(path);
                if (answer.at("/metadata/annotations")
                        .path(Advice.REQUEST_ANNOTATION)
                        .asString()
                        .equals(request)) {
                    return Optional.of(
                                    answer.path("data").path(Advice.ERROR_KEY).asString())
                            .filter(error -> !error.isEmpty());
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
            return Optional.of(
                    "the operator has not answered in " + PATIENCE.toSeconds() + " s: check that it is running");
        } catch (Failure refused) {
            // A viewer may not ask, and can still read.
            root.terminal.warn(
                    "showing the last look's findings, as asking for a new one failed: " + refused.getMessage());
            return Optional.empty();
        }
    }

    /** By discovery, so that an older plugin still sees a newer operator's kinds. */
    private static List<JsonNode> everything(Resources resources, String namespace) {
        var all = new ArrayList<JsonNode>();
        for (JsonNode kind : resources.read(GROUP_PATH).path("resources")) {
            String plural = kind.path("name").asString();
            if (!plural.contains("/")) {
                resources
                        .read(GROUP_PATH + "/namespaces/" + namespace + "/" + plural)
                        .path("items")
                        .forEach(all::add);
            }
        }
        return all;
    }
}
