package dev.shardwright.operator.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.expiry.DeleteFailed;
import dev.shardwright.operator.engine.expiry.TimeColumn.Type;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

class BatchesTest {
    private static final List<Integer> ROWS = IntStream.range(0, 3000).boxed().toList();

    private final List<Integer> deleted = new ArrayList<>();

    private Batches<Integer> failingOn(Set<Integer> rows, String state) {
        deleted.clear();
        return new Batches<>(batch -> {
            assertThat(batch).hasSizeBetween(1, 1000);
            if (batch.stream().anyMatch(rows::contains)) {
                throw new IllegalStateException(new SQLException("refused", state));
            }
            deleted.addAll(batch);
        });
    }

    @Property(seed = "1", tries = 30)
    void rowsThatAreRefusedHoldUpNoOthers(@ForAll @Size(max = 20) Set<@IntRange(max = 2999) Integer> held) {
        Batches<Integer> batches = failingOn(held, "23503");
        batches.remove(ROWS);
        assertThat(batches.finish()).isEqualTo(held.size());
        assertThat(deleted)
                .isEqualTo(ROWS.stream().filter(row -> !held.contains(row)).toList());
    }

    private static DeleteFailed error(String state, String routine, String context) {
        String fields = String.join(
                "\0",
                "SERROR",
                "C" + state,
                "Msecret",
                "Dsecret",
                "Hsecret",
                "tusers",
                "R" + routine,
                "W" + context,
                "");
        return DeleteFailed.of("t.users", new PSQLException(new ServerErrorMessage(fields)));
    }

    @Test
    void aTriggersErrorHoldsItsRowWhateverItsCode() {
        var batches = new Batches<Integer>(batch -> {
            if (batch.contains(5)) {
                throw error("42501", "exec_stmt_raise", "PL/pgSQL function t.hold() line 1 at RAISE");
            }
            deleted.addAll(batch);
        });
        batches.remove(ROWS);
        assertThat(batches.finish()).isEqualTo(1);
        assertThat(deleted).hasSize(2999);
    }

    @Test
    void fencesLocksAndMissingRightsHoldNoRow() {
        assertThat(List.of(
                        error(
                                "25006",
                                "exec_stmt_raise",
                                "PL/pgSQL function shardwright.refuse_write() line 3 at RAISE"),
                        error("55P03", "ProcessInterrupts", "PL/pgSQL function t.audit() line 1 at SQL statement"),
                        error("53100", "mdextend", "PL/pgSQL function t.audit() line 1 at SQL statement"),
                        error("42501", "aclcheck_error", "")))
                .noneMatch(DeleteFailed::byTrigger);
    }

    @Test
    void aDeletesErrorQuotesNoRow() {
        assertThat(Failure.of(error("22P02", "pg_strtoint32", "secret")))
                .isEqualTo(new Failure("a delete from t.users failed with SQLSTATE 22P02 (users)", "22P02"));
    }

    @Test
    void aLockedBatchIsLeftForLater() {
        Batches<Integer> batches = failingOn(Set.of(5), "55P03");
        batches.remove(ROWS);
        assertThat(deleted).isEqualTo(ROWS.subList(100, 3000));
        assertThatThrownBy(batches::finish).isInstanceOf(Busy.class);
    }

    @Test
    void aWithdrawnPolicyStopsAtTheNextBatch() {
        var watch = new Watch();
        Policy policy = PolicyTest.policy(Type.Date, "1d", "0 3 * * *", "UTC", "token");
        watch.renew(Set.of(policy), Instant.now());
        var batches = new Batches<Integer>(batch -> {
            watch.check(policy);
            deleted.addAll(batch);
            watch.renew(Set.of(), Instant.now());
        });
        assertThatThrownBy(() -> batches.remove(ROWS)).isInstanceOf(Watch.Withdrawn.class);
        assertThat(deleted).hasSize(100);

        watch.renew(Set.of(policy), Instant.now().minus(Watch.LEASE));
        assertThatThrownBy(() -> watch.check(policy)).isInstanceOf(Watch.Withdrawn.class);
    }
}
