package dev.shardwright.operator.cluster;

import dev.shardwright.operator.engine.Sql;
import dev.shardwright.operator.manifests.Metadata;
import dev.shardwright.operator.manifests.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a pod as a person would. */
final class Pods {
    private Pods() {}

    /** Whether the node's Service leads to this pod. */
    static boolean serves(@Nullable Pod pod) {
        return pod != null
                && pod.getMetadata().getDeletionTimestamp() == null
                && Metadata.isPrimary(pod)
                && condition(pod, "Ready", "True").isPresent();
    }

    static boolean outdated(@Nullable Pod pod, @Nullable StatefulSet set) {
        return pod != null
                && set != null
                && set.getStatus() != null
                && set.getMetadata().getGeneration().equals(set.getStatus().getObservedGeneration())
                && !Objects.equals(
                        set.getStatus().getUpdateRevision(),
                        pod.getMetadata().getLabels().get("controller-revision-hash"));
    }

    /** Whether Patroni says that a parameter waits for a restart. PostgreSQL misses those on its command line. */
    static boolean restartPending(@Nullable Pod pod) {
        return pod != null
                && Sql.fromJson(pod.getMetadata().getAnnotations().getOrDefault("status", "{}"), JsonNode.class)
                        .path("pending_restart")
                        .asBoolean();
    }

    /** Why a pod does not serve. */
    static String explain(Node node, @Nullable Pod pod) {
        if (pod == null) {
            return "its pod does not exist yet; if that lasts, see kubectl describe statefulset " + node.name();
        }
        if (pod.getMetadata().getDeletionTimestamp() != null) {
            return "its pod is stopping";
        }
        Optional<String> unscheduled = condition(pod, "PodScheduled", "False")
                .map(condition -> "its pod cannot be scheduled: " + condition.getMessage());
        Optional<String> stuck = pod.getStatus().getContainerStatuses().stream()
                .flatMap(container -> Stream.ofNullable(container.getState().getWaiting()))
                .filter(waiting -> waiting.getMessage() != null)
                .map(waiting -> "its container is in " + waiting.getReason() + ": " + waiting.getMessage())
                .findFirst();
        return unscheduled
                .or(() -> stuck)
                .orElse("PostgreSQL is not up yet; if that lasts, see kubectl logs " + node.podName());
    }

    private static Optional<PodCondition> condition(Pod pod, String type, String status) {
        return pod.getStatus().getConditions().stream()
                .filter(condition -> condition.getType().equals(type)
                        && condition.getStatus().equals(status))
                .findFirst();
    }
}
