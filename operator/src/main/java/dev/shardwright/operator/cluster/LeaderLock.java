package dev.shardwright.operator.cluster;

import dev.shardwright.operator.manifests.Patroni;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateTerminated;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides whether a leader lock may be taken from its holder before it expires. */
final class LeaderLock {
    private LeaderLock() {}

    /**
     * Whether the kubelet has seen the end of the very container that last renewed the lock. Silence is no proof: a pod
     * whose machine is unreachable, or that was force-deleted, may well be taking writes.
     */
    static boolean heldByEndedContainer(ConfigMap lock, Pod pod) {
        Optional<Instant> renewed = Patroni.annotation(lock, "renewTime")
                .map(time -> OffsetDateTime.parse(time).toInstant());
        return Patroni.annotation(lock, Replicas.LEADER)
                        .equals(Optional.of(pod.getMetadata().getName()))
                && renewed.isPresent()
                && pod.getStatus().getContainerStatuses().stream()
                        .filter(container -> container.getName().equals(Patroni.CONTAINER))
                        .flatMap(container -> Stream.of(container.getState(), container.getLastState()))
                        .filter(Objects::nonNull)
                        .map(ContainerState::getTerminated)
                        .anyMatch(ended -> ended != null && ranAt(ended, renewed.get()));
    }

    /**
     * All three times are from one machine's clock, and the kubelet's are cut to seconds. Where it has merely lost
     * track of a container, it gives none.
     */
    private static boolean ranAt(ContainerStateTerminated container, Instant time) {
        return container.getStartedAt() != null
                && container.getFinishedAt() != null
                && !time.isBefore(Instant.parse(container.getStartedAt()))
                && time.isBefore(Instant.parse(container.getFinishedAt()).plusSeconds(1));
    }
}
