package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.e2e.Audit.Posting;
import dev.shardwright.e2e.Audit.Primary;
import dev.shardwright.e2e.Audit.Receipt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AuditTest {
    private static final Posting A_OUT = new Posting("a", 1, -5, 10);
    private static final Posting A_IN = new Posting("a", 2, 5, 11);
    private static final Posting B_OUT = new Posting("b", 2, -7, 12);
    private static final Posting B_IN = new Posting("b", 3, 7, 13);

    private static final Receipt A = receipt(A_OUT, A_IN, "one", 2, 100);

    private static Receipt receipt(Posting out, Posting in, String node, long timeline, long sent) {
        return new Receipt(List.of(out, in), Set.of(new Primary(node, "7", timeline)), sent, sent + 10);
    }

    private static Map<Long, Long> balances(Posting... postings) {
        var balances = new HashMap<Long, Long>();
        for (long wallet = 0; wallet < Audit.WALLETS; wallet++) {
            balances.put(wallet, 0L);
        }
        List.of(postings).forEach(posting -> balances.merge(posting.wallet(), posting.amount(), Long::sum));
        return balances;
    }

    private static List<String> kinds(Audit audit) {
        return audit.findings().stream().map(finding -> finding.split(":")[0]).toList();
    }

    private static List<String> kinds(List<Receipt> receipts, Posting... postings) {
        return kinds(new Audit(receipts, List.of(postings), balances(postings)));
    }

    @Test
    void aTransferThatWasNeverAcknowledgedMayBeThereOrNot() {
        assertThat(kinds(List.of(A), A_OUT, A_IN)).isEmpty();
        assertThat(kinds(List.of(A), A_OUT, A_IN, B_OUT, B_IN)).isEmpty();
    }

    @Test
    void lostRepeatedAndHalfTransfersAreFound() {
        assertThat(kinds(List.of(A))).containsExactly("acknowledged and lost");
        assertThat(kinds(List.of(A), A_OUT, A_IN, A_OUT, A_IN)).contains("applied twice");
        assertThat(kinds(List.of(), B_OUT)).containsExactly("applied by half", "wrong totals");
    }

    @Test
    void balancesHaveToMatchThePostings() {
        assertThat(kinds(new Audit(List.of(A), List.of(A_OUT, A_IN), balances())))
                .containsExactly("wrong totals");
        assertThat(kinds(new Audit(List.of(), List.of(), Map.of()))).containsExactly("wrong totals");
    }

    @Test
    void aRepeatedIdIsFound() {
        assertThat(kinds(List.of(), A_OUT, new Posting("a", 2, 5, A_OUT.id()))).containsExactly("ids given out twice");
    }

    @Test
    void anOldPrimaryMayAnswerLateButTakeNoNewCommit() {
        Posting[] all = {A_OUT, A_IN, B_OUT, B_IN};
        assertThat(kinds(List.of(A, receipt(B_OUT, B_IN, "one", 1, 105)), all)).isEmpty();
        assertThat(kinds(List.of(A, receipt(B_OUT, B_IN, "other", 1, 200)), all))
                .isEmpty();
        assertThat(kinds(List.of(A, receipt(B_OUT, B_IN, "one", 1, 200)), all)).containsExactly("two primaries");
    }
}
