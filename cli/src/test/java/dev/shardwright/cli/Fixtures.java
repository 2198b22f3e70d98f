package dev.shardwright.cli;

import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.ShardCluster;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Resources as the API server returns them, with their defaults filled in. */
final class Fixtures {
    static final String DIGEST = "sha256:" + "3fa9".repeat(16);

    private static final YAMLMapper YAML =
            YAMLMapper.builder().configureForJackson2().build();

    private Fixtures() {}

    static ShardCluster cluster(String name) {
        return cluster(name, "null");
    }

    static ShardCluster cluster(String name, String status) {
        return read(ShardCluster.class, """
                metadata: {name: %s, namespace: db, uid: uid-of-%1$s, generation: 2}
                spec: {engine: Citus}
                status: %s
                """.formatted(name, status));
    }

    static RebalancePlan plan(String cluster, int sequence, Phase phase) {
        return plan(cluster, "uid-of-" + cluster, sequence, "{phase: " + phase + ", conditions: [], steps: []}");
    }

    static RebalancePlan plan(String status) {
        return plan("shop", "uid-of-shop", 7, status);
    }

    static RebalancePlan plan(String cluster, String clusterUid, int sequence, String status) {
        return read(RebalancePlan.class, """
                metadata: {name: %s-%d, namespace: db}
                spec:
                  cluster: %1$s
                  clusterUid: %s
                  sequence: %2$d
                  digest: %s
                  reasons: [w1 is leaving.]
                  notes: [A note.]
                  bytesToCopy: 4096
                  workers:
                    - {name: w0, pool: main, shardGroupsAfter: 2, bytesAfter: 4096}
                    - {name: w1, pool: main, leaving: true, shardGroupsBefore: 2, bytesBefore: 4096}
                  steps:
                    - {number: 1, type: Move, shardGroup: a/0, source: w1, target: w0, tables: [users], bytes: 1024}
                    - {number: 2, type: Move, shardGroup: b/0, source: w1, target: w0, tables: [log], bytes: 3072,
                       blocksWrites: log has no primary key}
                    - {number: 3, type: RemoveWorker, source: w1, tables: []}
                status: %s
                """.formatted(cluster, sequence, clusterUid, DIGEST, status));
    }

    static RebalanceApproval approval(String name, String digest, Action action, @Nullable Integer throughStep) {
        return read(RebalanceApproval.class, """
                metadata: {name: %s, namespace: db}
                spec: {plan: shop-7, digest: "%s", action: %s, throughStep: %s}
                """.formatted(name, digest, action, throughStep));
    }

    static <T> T read(Class<T> type, String yaml) {
        return YAML.readValue(yaml, type);
    }

    static String text(List<Line> lines) {
        return lines.stream().map(line -> line.render(false) + "\n").collect(Collectors.joining());
    }
}
