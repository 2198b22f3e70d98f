package dev.shardwright.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShardClusterTest {
    private static WorkerPool pool(int workers, String... retire) {
        return new WorkerPool(
                "main", workers, 1, false, List.of(retire), 0, null, null, null, Map.of(), List.of(), Map.of());
    }

    @Test
    void aPoolIsItsLowestNumberedWorkersThatAreNotRetired() {
        assertThat(pool(2).workerNames("shop")).containsExactly("shop-main-0", "shop-main-1");
        assertThat(pool(3, "shop-main-1").workerNames("shop"))
                .containsExactly("shop-main-0", "shop-main-2", "shop-main-3");
        assertThat(pool(0, "shop-main-0").workerNames("shop")).isEmpty();
    }

    @Test
    void aPlansNameLeadsBackToItsCluster() {
        assertThat(RebalancePlan.clusterOf(RebalancePlan.nameOf("shop-2", 17))).isEqualTo("shop-2");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0 B",
        "1023, 1023 B",
        "1024, 1.0 KiB",
        "67108864, 64.0 MiB",
        "1610612736, 1.5 GiB",
        "9223372036854775807, 8.0 EiB"
    })
    void sizesReadAsPeopleWriteThem(long bytes, String text) {
        assertThat(Bytes.format(bytes)).isEqualTo(text);
    }
}
