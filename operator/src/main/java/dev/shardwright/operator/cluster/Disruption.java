package dev.shardwright.operator.cluster;

/**
 * Something to do to one of a node's pods that stops its PostgreSQL.
 *
 * @param why completes "because"
 */
record Disruption(Kind kind, NodeView node, Replica pod, String why) {
    enum Kind {
        /** Deletes the pod, for its StatefulSet to make a current one. */
        Replace,
        /** Restarts PostgreSQL in its pod. */
        Restart,
        /** Has the synchronous standby take over from the pod. */
        SwitchOver,
        /** Gives a standby a new copy of its primary. */
        Clone
    }

    boolean ofPrimary() {
        return node.replicas()
                .primary()
                .filter(primary -> primary.name().equals(pod.name()))
                .isPresent();
    }

    String jobName() {
        return kind + " " + pod.name();
    }

    String describe() {
        return switch (kind) {
                    case Replace -> pod.name() + " is replaced";
                    case Restart -> pod.name() + " restarts";
                    case SwitchOver -> node.name() + " switches over from " + pod.name();
                    case Clone -> pod.name() + " copies its primary afresh";
                }
                + ", because " + why;
    }
}
