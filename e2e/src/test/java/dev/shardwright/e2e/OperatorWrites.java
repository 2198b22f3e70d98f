package dev.shardwright.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.ShardCluster;
import java.util.List;
import java.util.Map;

/** How much the operator has written so far. It counts requests, not changes: an apply that changes nothing counts. */
record OperatorWrites(List<String> requests, Map<String, List<NodeStatus>> workers) {

    static OperatorWrites soFar() {
        Map<String, List<NodeStatus>> workers = measuredWorkers();
        return new OperatorWrites(counters(), workers);
    }

    /** But for sizes that have changed, which are news to an old operator and to its successor. */
    void assertNoneSince() {
        List<String> now = counters();
        long grown = measuredWorkers().entrySet().stream()
                .filter(cluster -> !cluster.getValue().equals(workers.get(cluster.getKey())))
                .count();
        assertThat(sum(now) - sum(requests))
                .as(
                        "%s",
                        now.stream()
                                .filter(counter -> !requests.contains(counter))
                                .toList())
                .isBetween(0L, 2 * grown);
    }

    private static Map<String, List<NodeStatus>> measuredWorkers() {
        return Kube.CLIENT.resources(ShardCluster.class).inAnyNamespace().list().getItems().stream()
                .collect(toMap(
                        cluster -> cluster.getMetadata().getUid(),
                        cluster -> cluster.getStatus().workers()));
    }

    /** Without conflicts: one write is tried again for as long as a test's own changes overtake it. */
    private static List<String> counters() {
        return Kube.CLIENT
                .raw("/metrics")
                .lines()
                .filter(line -> line.startsWith("apiserver_request_total{") && !line.contains("code=\"409\""))
                .filter(line -> line.contains("verb=\"APPLY\"")
                        || (line.contains("group=\"shardwright.dev\"") && line.matches(".*verb=\"(PUT|POST)\".*")))
                .toList();
    }

    private static long sum(List<String> counters) {
        return counters.stream()
                .mapToLong(line -> (long) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
