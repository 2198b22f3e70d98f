package dev.shardwright.e2e;

import io.fabric8.kubernetes.api.model.Pod;
import java.util.stream.Stream;

/** The faults that only the local cluster itself can cause: see {@code dev/cluster fault}. */
final class ClusterFaults {
    /** The StorageClass whose volumes can be filled. Each has 1Gi. */
    static final String LIMITED = "limited";

    private ClusterFaults() {}

    static void killNode(String node) {
        run("kill-node", node);
    }

    static void stopApiServer() {
        run("stop-api");
    }

    /** @param from {@code api}, {@code peers} or both */
    static void cut(Pod pod, String... from) {
        run(Stream.concat(Stream.of("cut", name(pod)), Stream.of(from)).toArray(String[]::new));
    }

    static void fill(Pod pod, int percent) {
        run("fill", name(pod), String.valueOf(percent));
    }

    /** Undoes them all. */
    static void heal() {
        run("heal");
    }

    private static String name(Pod pod) {
        return pod.getMetadata().getNamespace() + "/" + pod.getMetadata().getName();
    }

    private static void run(String... arguments) {
        Shell.run(
                        "",
                        Stream.concat(Stream.of("dev/cluster", "fault"), Stream.of(arguments))
                                .toList())
                .succeeded();
    }
}
