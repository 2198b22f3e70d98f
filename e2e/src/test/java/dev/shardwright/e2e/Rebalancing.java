package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanSpec;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Times changes of a cluster's workers under a writer, by the operator or by Citus's own rebalancer. */
record Rebalancing(BenchShop bench, int rows, Writer.Client client) {
    static final int ROUNDS = Integer.getInteger("bench.rounds", 3);

    record Run(double seconds, double worstWrite) {}

    Rebalancing(BenchShop bench, int rows) {
        this(bench, rows, bench::autocommit);
    }

    Run byOperator(int workers) {
        return byOperator(propose(workers));
    }

    /** From the approval until the plan has succeeded. */
    Run byOperator(RebalancePlan plan) {
        return timed(plan, () -> {
            Kube.CLIENT
                    .resource(Manifests.approval(plan.getMetadata().getName(), plan))
                    .inNamespace(bench.shop().namespace().name())
                    .create();
            Kube.CLIENT
                    .resource(plan)
                    .waitUntilCondition(now -> now.getStatus().phase().ended(), 10, TimeUnit.MINUTES);
            assertThat(bench.shop().status(plan).phase()).isEqualTo(Phase.Succeeded);
        });
    }

    /** From the call until its job has finished. The operator's plan is turned down, so that it keeps still. */
    Run byCitus(int workers) {
        RebalancePlan plan = propose(workers);
        bench.shop().approve(plan, "action: Reject");
        bench.shop().awaitPhase(plan, Phase.Rejected);
        try (Session coordinator = bench.shop().connectAsSuperuser(Shop.COORDINATOR)) {
            return timed(plan, () -> {
                String job = coordinator.run("SELECT citus_rebalance_start()").getFirst();
                Kube.eventually(() -> assertThat(
                                coordinator.run("SELECT state FROM pg_dist_background_job WHERE job_id = " + job))
                        .containsExactly("finished"));
            });
        }
    }

    private RebalancePlan propose(int workers) {
        return propose(bench.manifest(workers));
    }

    RebalancePlan propose(String manifest) {
        bench.shop().namespace().apply(manifest);
        RebalancePlan plan = bench.shop().awaitPlan();
        bench.shop().awaitReady();
        // So that no run pays for the writes of the one before it.
        bench.shop()
                .resource()
                .getStatus()
                .workers()
                .forEach(worker -> bench.shop().sqlOn(worker.name(), "CHECKPOINT"));
        return plan;
    }

    Run timed(RebalancePlan plan, Runnable rebalance) {
        var writer = new Writer(client, "balance = balance + 1", rows);
        double seconds;
        try (writer) {
            writer.warmUp();
            long start = System.nanoTime();
            rebalance.run();
            seconds = (System.nanoTime() - start) / 1e9;
        }
        var run = new Run(seconds, writer.worstMilliseconds());
        System.err.printf(
                "%s, %s of %s: %s%n",
                bench.shop().resource().getSpec().engine(),
                Bytes.format(plan.getSpec().bytesToCopy()),
                Bytes.format(plan.getSpec().workers().stream()
                        .mapToLong(RebalancePlanSpec.WorkerLoad::bytesBefore)
                        .sum()),
                run);
        return run;
    }

    static void report(String name, List<Run> ours, List<Run> baseline) throws IOException {
        Results.report(
                name,
                "s",
                ours.stream().map(Run::seconds).toList(),
                baseline.stream().map(Run::seconds).toList());
    }

    static void reportWorstWrite(String name, List<Run> ours, List<Run> baseline) throws IOException {
        Results.report(
                name + "-worst-write",
                "ms",
                ours.stream().map(Run::worstWrite).toList(),
                baseline.stream().map(Run::worstWrite).toList());
    }
}
