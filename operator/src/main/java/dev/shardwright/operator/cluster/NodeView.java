package dev.shardwright.operator.cluster;

import dev.shardwright.operator.engine.Health;
import dev.shardwright.operator.kube.Verdict;
import dev.shardwright.operator.manifests.Node;
import org.jspecify.annotations.Nullable;

/**
 * All that was seen of one node.
 *
 * @param wanted whether the spec asks for it
 * @param refusal why its objects could not be applied
 * @param health present if PostgreSQL answered
 * @param silence why it did not
 */
record NodeView(
        Replicas replicas,
        boolean wanted,
        @Nullable Verdict refusal,
        @Nullable Health health,
        String silence) {
    Node node() {
        return replicas.node();
    }

    String name() {
        return node().name();
    }
}
