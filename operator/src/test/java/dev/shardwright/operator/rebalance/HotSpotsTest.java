package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shardwright.api.Finding;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.Rebalance;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.operator.Fixtures;
import dev.shardwright.operator.cluster.Load;
import dev.shardwright.operator.cluster.LoadHistory;
import dev.shardwright.operator.engine.Activity;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HotSpotsTest {
    private static final Duration WINDOW = Duration.ofSeconds(100);

    private final Sandbox box = new Sandbox(
            Fixtures.LIKE_POSTGRES,
            Rebalance.By.Load,
            IntStream.range(0, 16).mapToObj(n -> KeySet.hash(16, n)).toList());

    private void watch(int readings, ToDoubleFunction<Placement.Placed> rate) {
        var history = new LoadHistory();
        for (int n = 0; n < readings; n++) {
            // The counters are reset half-way.
            int seconds = 10 * (n % 6);
            history.record(
                    Instant.EPOCH.plusSeconds(10L * n),
                    WINDOW,
                    box.shardGroups,
                    box.shardGroups.stream()
                            .collect(toMap(
                                    Placement.Placed::id,
                                    group -> new Activity(seconds * rate.applyAsDouble(group), 0))));
        }
        box.load = history.load(WINDOW, box.shardGroups);
    }

    private List<Finding> find(Sample sample) {
        return new HotSpots(box.world(), group -> sample).find();
    }

    @Test
    void aResetCounterChangesNoRate() {
        watch(12, group -> 500);
        assertThat(box.load.rates())
                .hasSize(16)
                .allSatisfy((group, rate) -> assertThat(rate.reads()).isCloseTo(500, within(1e-6)));
    }

    @Test
    void onlyALastingLoadThatMattersRaisesAFindingOrAPlan() {
        watch(5, group -> 500);
        assertThat(find(Sample.EMPTY)).isEmpty();
        assertThat(box.propose()).isEmpty();
        watch(12, group -> 20);
        assertThat(find(Sample.EMPTY)).isEmpty();
        assertThat(box.propose()).isEmpty();

        watch(12, group -> 500);
        assertThat(find(Sample.EMPTY)).extracting(Finding::reason).containsExactly("HotWorker", "HotWorker");
        assertThat(box.settle()).hasSize(8).allMatch(step -> step.bytes() <= 4 * Sandbox.BYTES_PER_KEY);
    }

    @Test
    void workersThatNoRuleLetsShareTheLoadMakeNoOtherHot() {
        box.declare("strategy: Hash, pools: [main]");
        watch(12, group -> 500);
        assertThat(find(Sample.EMPTY)).isEmpty();
    }

    @Test
    void theRemedyFitsWhatIsHot() {
        watch(12, group -> Sandbox.takes(group.keys(), "7") ? 9000 : 10);
        assertThat(find(box.sample(box.home("7")))).extracting(Finding::reason).containsExactly("HotShardGroup");

        Finding tenant = find(new Sample(1, Map.of("7", 90L, "23", 10L))).getFirst();
        assertThat(tenant.reason()).isEqualTo("HotTenant");
        TenantPlacement remedy = new KubernetesSerialization().unmarshal(tenant.manifest(), TenantPlacement.class);
        remedy.getMetadata().setCreationTimestamp("");
        box.tenants.add(remedy);
        box.load = Load.UNKNOWN;
        box.settle();
        assertThat(box.home("7").keys().values()).containsExactly("7");

        watch(12, group -> Sandbox.takes(group.keys(), "7") ? 9000 : 10);
        assertThat(find(Sample.EMPTY))
                .singleElement()
                .matches(finding -> finding.message().contains("salt"));
    }
}
