package dev.shardwright.e2e;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Compares what the writers were told with what the database holds in the end.
 *
 * @param balances by wallet. Each began at zero.
 */
record Audit(Collection<Receipt> receipts, List<Posting> postings, Map<Long, Long> balances) {
    static final int WALLETS = 100;

    /** One half of a transfer. */
    record Posting(String transfer, long wallet, long amount, long id) {}

    /** A node's primary, which begins a new timeline when it is promoted. */
    record Primary(String node, String systemId, long timeline) {}

    /**
     * An acknowledged transfer. The times are the writers' own, in nanoseconds, so no server's clock is trusted.
     *
     * @param sent when COMMIT was sent
     */
    record Receipt(List<Posting> postings, Set<Primary> primaries, long sent, long acknowledged) {
        String transfer() {
            return postings.getFirst().transfer();
        }
    }

    /** Each kind of violation, with its count and its first few cases. Empty if all is well. */
    List<String> findings() {
        Map<String, List<Posting>> transfers = postings.stream().collect(groupingBy(Posting::transfer));
        return Stream.of(
                        finding("acknowledged and lost", lost(transfers)),
                        finding("applied twice", transfersWith(transfers, 3, Integer.MAX_VALUE)),
                        finding("applied by half", transfersWith(transfers, 1, 1)),
                        finding("wrong totals", wrongTotals()),
                        finding("ids given out twice", repeatedIds()),
                        finding("two primaries", acknowledgedByADeposedPrimary()))
                .flatMap(List::stream)
                .toList();
    }

    private static List<String> finding(String kind, Stream<String> cases) {
        List<String> all = cases.toList();
        return all.isEmpty()
                ? List.of()
                : List.of("%s: %d, such as %s".formatted(kind, all.size(), all.subList(0, Math.min(3, all.size()))));
    }

    private Stream<String> lost(Map<String, List<Posting>> transfers) {
        return receipts.stream()
                .filter(receipt ->
                        !transfers.getOrDefault(receipt.transfer(), List.of()).containsAll(receipt.postings()))
                .map(Receipt::toString);
    }

    /** Also of those that were never acknowledged, which may be there or not, but only once and whole. */
    private static Stream<String> transfersWith(Map<String, List<Posting>> transfers, int least, int most) {
        return transfers.values().stream()
                .filter(halves -> halves.size() >= least && halves.size() <= most)
                .map(List::toString);
    }

    private Stream<String> wrongTotals() {
        Map<Long, Long> posted = postings.stream().collect(groupingBy(Posting::wallet, summingLong(Posting::amount)));
        long total = balances.values().stream().mapToLong(Long::longValue).sum();
        return Stream.concat(
                total == 0 ? Stream.of() : Stream.of("all wallets add up to " + total),
                LongStream.range(0, WALLETS)
                        .filter(wallet -> !posted.getOrDefault(wallet, 0L).equals(balances.get(wallet)))
                        .mapToObj(wallet -> "wallet %d has %s, and postings of %d"
                                .formatted(wallet, balances.get(wallet), posted.getOrDefault(wallet, 0L))));
    }

    private Stream<String> repeatedIds() {
        return postings.stream().collect(groupingBy(Posting::id, counting())).entrySet().stream()
                .filter(uses -> uses.getValue() > 1)
                .map(uses -> uses.getKey().toString());
    }

    /**
     * Commits that were sent to a primary after a later one of its node had acknowledged a write. One that was sent
     * earlier and only answered late is no such proof.
     */
    private Stream<String> acknowledgedByADeposedPrimary() {
        var firstAnswers = new TreeMap<String, TreeMap<Long, Long>>();
        for (Receipt receipt : receipts) {
            receipt.primaries()
                    .forEach(primary -> firstAnswers
                            .computeIfAbsent(primary.node() + primary.systemId(), _ -> new TreeMap<>())
                            .merge(primary.timeline(), receipt.acknowledged(), Math::min));
        }
        var cases = new ArrayList<String>();
        for (Receipt receipt :
                receipts.stream().sorted(comparingLong(Receipt::sent)).toList()) {
            for (Primary primary : receipt.primaries()) {
                firstAnswers
                        .get(primary.node() + primary.systemId())
                        .tailMap(primary.timeline(), false)
                        .entrySet()
                        .stream()
                        .filter(later -> later.getValue() < receipt.sent())
                        .findFirst()
                        .ifPresent(later -> cases.add("%s took %s on timeline %d, after timeline %d had taken writes"
                                .formatted(primary.node(), receipt.transfer(), primary.timeline(), later.getKey())));
            }
        }
        return cases.stream();
    }
}
