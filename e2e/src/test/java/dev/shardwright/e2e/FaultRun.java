package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.e2e.Audit.Receipt;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * Faults strike a cluster with standbys while transfers and plans run, and then all is checked.
 *
 * @param declare sets the number of workers in the spec, which has two to begin with and in the end
 */
record FaultRun(Shop shop, IntConsumer declare, long seed) {

    /** Returns the bank, for a caller that has to remove it. */
    Bank run(List<Fault> faults) {
        System.out.printf("%d faults on %s, with -Dfaults.seed=%d%n", faults.size(), EngineProbe.ENGINE, seed);
        Bank bank = Bank.open(shop);
        bank.addIndex();
        bank.index().awaitLive();
        var transfers = new Transfers(shop, seed);
        var saboteur = new Saboteur(shop, transfers);
        List<Phase> phases;
        try (transfers;
                var plans = new PlanLoop(shop, declare)) {
            transfers.awaitFlow();
            plans.awaitFirstPlan();
            for (int n = 0; n < faults.size(); n++) {
                suffer(n + 1, faults.get(n), saboteur, plans);
            }
            phases = plans.finish();
            transfers.awaitFlow();
        }
        List<Receipt> receipts = transfers.receipts();
        System.out.printf(
                "%d of %d transfers were acknowledged. The plans ended as %s%n",
                receipts.size(), transfers.attempts(), phases);

        shop.awaitReady();
        awaitStandbys(shop);
        // A transfer that is still prepared on one worker would look like half of one.
        Kube.eventually(() -> assertThat(leftovers(saboteur)).noneMatch(leftover -> leftover.contains("prepared ")));
        assertThat(bank.audit(receipts).findings()).isEmpty();
        bank.assertIndexExact(receipts);
        Kube.eventually(() -> assertThat(leftovers(saboteur)).isEmpty());
        assertThat(phases).contains(Phase.Succeeded);
        return bank;
    }

    private void suffer(int number, Fault fault, Saboteur saboteur, PlanLoop plans) {
        if (fault.kind().needsStandbys()) {
            awaitStandbys(shop);
        }
        Saboteur.sleep(fault.delay());
        // Before it strikes, so that the log names the fault from which a run did not recover.
        System.out.printf("%4d  %-13s  %-26s  ", number, fault.kind(), plans.progress());
        System.out.flush();
        saboteur.transfers().takeLongestPause();
        long start = System.nanoTime();
        String victim = saboteur.strike(fault);
        long over = System.nanoTime();
        System.out.printf("%-20s  lasted %4.1f s, ", victim, (over - start) / 1e9);
        System.out.flush();
        saboteur.transfers().awaitFlow();
        System.out.printf(
                "recovered %4.1f s later, longest wait for a write %4.1f s%n",
                (System.nanoTime() - over) / 1e9,
                saboteur.transfers().takeLongestPause().toMillis() / 1e3);
    }

    static void awaitStandbys(Shop shop) {
        Kube.eventually(() -> assertThat(shop.resource().getStatus().condition("StandbysReady"))
                .hasValueSatisfying(condition ->
                        assertThat(condition.holds()).as("%s", condition).isTrue()));
    }

    /** A standby has logical slots of its own only if it kept them from its time as primary. */
    private List<String> leftovers(Saboteur saboteur) {
        var leftovers = new ArrayList<>(shop.engine().leftovers());

        for (Pod standby : saboteur.pods("replica")) {
            String name = standby.getMetadata().getName();
            String logical = "SELECT slot_name FROM pg_replication_slots WHERE slot_type = 'logical'";
            List<String> onPrimary = shop.sqlOn(Saboteur.nodeOf(standby), logical);
            shop.exec(name, "psql --no-align --tuples-only --command \"" + logical + "\"")
                    .succeeded()
                    .lines()
                    .filter(slot -> slot.matches("\\w+") && !onPrimary.contains(slot))
                    .forEach(slot -> leftovers.add(name + ": slot " + slot));
        }
        return leftovers;
    }
}
