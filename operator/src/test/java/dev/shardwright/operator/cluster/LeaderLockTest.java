package dev.shardwright.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaderLockTest {
    private static ConfigMap lock(String leader, String renewed) {
        return new ConfigMapBuilder()
                .withNewMetadata()
                .addToAnnotations("leader", leader)
                .addToAnnotations("renewTime", "2027-01-01T10:00:" + renewed + "+00:00")
                .endMetadata()
                .build();
    }

    private static Pod pod(ContainerState now, ContainerState before) {
        return new PodBuilder()
                .withNewMetadata()
                .withName("a-0")
                .endMetadata()
                .withNewStatus()
                .addNewContainerStatus()
                .withName("postgres")
                .withState(now)
                .withLastState(before)
                .endContainerStatus()
                .endStatus()
                .build();
    }

    private static ContainerState ended(String from, String to) {
        return new ContainerStateBuilder()
                .withNewTerminated()
                .withStartedAt(from)
                .withFinishedAt(to)
                .endTerminated()
                .build();
    }

    private static final ContainerState ENDED = ended("2027-01-01T10:00:10Z", "2027-01-01T10:00:20Z");
    private static final ContainerState RUNNING =
            new ContainerStateBuilder().withNewRunning().endRunning().build();

    @ParameterizedTest
    @CsvSource({
        "a-0, 10.000001, true",
        "a-0, 20.999999, true",
        "a-0, 21.000000, false",
        "a-0, 09.999999, false",
        "a-1, 15.000000, false"
    })
    void onlyTheContainerThatRenewedTheLockCanLoseIt(String leader, String renewed, boolean released) {
        assertThat(LeaderLock.heldByEndedContainer(lock(leader, renewed), pod(ENDED, null)))
                .isEqualTo(released);
        assertThat(LeaderLock.heldByEndedContainer(lock(leader, renewed), pod(RUNNING, ENDED)))
                .isEqualTo(released);
    }

    @Test
    void silenceIsNoProof() {
        assertThat(LeaderLock.heldByEndedContainer(lock("a-0", "15.0"), pod(RUNNING, null)))
                .isFalse();
        assertThat(LeaderLock.heldByEndedContainer(lock("a-0", "15.0"), pod(ended(null, null), null)))
                .isFalse();
    }
}
