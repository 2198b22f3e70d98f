package dev.shardwright.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.operator.kube.Verdict;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import org.junit.jupiter.api.Test;

class ImageChoiceTest {
    private static Verdict judge(String said) {
        Pod check = new PodBuilder()
                .withNewStatus()
                .addNewContainerStatus()
                .withNewState()
                .withNewTerminated()
                .withMessage(said)
                .endTerminated()
                .endState()
                .endContainerStatus()
                .endStatus()
                .build();
        return ImageChoice.judge(check, "new", 17);
    }

    @Test
    void onlyTheSameMajorVersionIsTaken() {
        assertThat(judge("postgres (PostgreSQL) 17.9 (Debian 17.9-0+deb13u1)\n"))
                .isNull();
        assertThat(judge("postgres (PostgreSQL) 18beta1").message()).contains("has PostgreSQL 18", "the data of 17");
        assertThat(judge("bash: postgres: command not found").stalled()).isTrue();
    }
}
