package dev.shardwright.e2e;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One entry of a seeded schedule. The seed fixes the faults, their order and their victims, though not what the cluster
 * is doing when each strikes.
 *
 * @param delay before it strikes
 * @param victim picks one of the candidates that there are by then
 */
record Fault(Kind kind, Duration delay, int victim) {

    /** The shares are out of twenty. Faults that wait for Patroni's timeout have few, since they take the longest. */
    enum Kind {
        KillOperator(3),
        KillPooler(3),
        KillPrimary(4),
        DeletePrimary(2),
        KillStandby(2),
        KillNode(1),
        CutFromApi(1),
        CutFromPeers(1),
        CutFromBoth(1),
        StopApi(1),
        FillDisk(1);

        private final int share;

        Kind(int share) {
            this.share = share;
        }

        /** Whether it takes a copy of some data away, and so waits until the last such fault has been made good. */
        boolean needsStandbys() {
            return this != KillOperator && this != KillPooler && this != StopApi;
        }
    }

    /** Dealt from a shuffled deck, so that every twenty faults have every kind. */
    static List<Fault> schedule(long seed, int count) {
        var random = new Random(seed);
        var faults = new ArrayList<Fault>();
        while (faults.size() < count) {
            var deck = new ArrayList<Kind>();
            for (Kind kind : Kind.values()) {
                deck.addAll(Collections.nCopies(kind.share, kind));
            }
            faults.addAll(deal(random, deck));
        }
        return faults.subList(0, count);
    }

    /** One of each of these. */
    static List<Fault> deal(Random random, List<Kind> kinds) {
        var deck = new ArrayList<>(kinds);
        Collections.shuffle(deck, random);
        return deck.stream()
                .map(kind -> new Fault(kind, Duration.ofMillis(random.nextInt(2000)), random.nextInt(1 << 20)))
                .toList();
    }

    <T> T pick(List<T> candidates) {
        return candidates.get(victim % candidates.size());
    }
}
