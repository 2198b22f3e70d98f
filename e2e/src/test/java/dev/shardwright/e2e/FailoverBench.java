package dev.shardwright.e2e;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** How long a writer goes without an acknowledged write, and how many errors it gets, when a worker changes its primary. */
class FailoverBench {
    private static final int ROUNDS = Integer.getInteger("bench.rounds", 3);
    private static final String NODE = Shop.worker(0);

    private final Shop shop = HaShop.get();

    private record Outage(double seconds, double errors) {}

    @Test
    void run() throws IOException {
        var crashes = new ArrayList<Outage>();
        var unaided = new ArrayList<Outage>();
        var switchovers = new ArrayList<Outage>();
        var byPatroni = new ArrayList<Outage>();
        for (int round = 0; round < ROUNDS; round++) {
            crashes.add(crash());
            HaShop.awaitStandbys();
            Kube.withoutOperator(() -> unaided.add(crash()));
            HaShop.awaitStandbys();
            switchovers.add(outage(() -> shop.shard("switchover", NODE).succeeded()));
            HaShop.awaitStandbys();
            byPatroni.add(
                    outage(() -> shop.exec(shop.pod(NODE).getMetadata().getName(), "patronictl switchover --force")
                            .succeeded()));
            HaShop.awaitStandbys();
        }
        report("crash", "s", crashes, unaided, Outage::seconds);
        report("switchover", "client errors", switchovers, byPatroni, Outage::errors);
        report("switchover-wait", "s", switchovers, byPatroni, Outage::seconds);
    }

    private static void report(
            String name, String unit, List<Outage> ours, List<Outage> baseline, Function<Outage, Double> figure)
            throws IOException {
        Results.report(
                name,
                unit,
                ours.stream().map(figure).toList(),
                baseline.stream().map(figure).toList());
    }

    private Outage crash() {
        Pod primary = shop.pod(NODE);
        Outage outage = outage(() -> HaShop.killForGood(primary));
        Kube.CLIENT.resource(primary).delete();
        return outage;
    }

    private Outage outage(Runnable cause) {
        try (var ledger = new Ledger(shop)) {
            ledger.awaitProgress();
            cause.run();
            ledger.awaitProgress();
            return new Outage(ledger.longestGapSeconds(), ledger.errors().size());
        }
    }
}
