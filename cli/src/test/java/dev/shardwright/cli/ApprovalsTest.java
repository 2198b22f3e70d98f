package dev.shardwright.cli;

import static dev.shardwright.cli.Fixtures.DIGEST;
import static dev.shardwright.cli.Fixtures.approval;
import static dev.shardwright.cli.Fixtures.plan;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.RebalanceApproval;
import dev.shardwright.api.RebalanceApprovalSpec.Action;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApprovalsTest {
    private static final String OTHER_DIGEST = "sha256:" + "0".repeat(64);

    @Test
    void theApprovalForGitHasNoApproverAndNoStatus() {
        assertThat(Format.yaml.write(among().draft(Action.Run, null, new Approvals.Bounds(2, null, null))))
                .isEqualTo("""
                apiVersion: "shardwright.dev/v1alpha1"
                kind: "RebalanceApproval"
                metadata:
                  name: "shop-7"
                  namespace: "db"
                spec:
                  plan: "shop-7"
                  digest: "%s"
                  action: "Run"
                  throughStep: 2
                """.formatted(DIGEST));
    }

    @Test
    void eachActionHasAnApprovalOfItsOwn() {
        Approvals approvals = among(approval("shop-7", DIGEST, Action.Run, null));
        assertThat(List.of(Action.values()))
                .extracting(action -> nameFor(approvals, action))
                .containsExactly("shop-7", "shop-7-pause", "shop-7-abort", "shop-7-reject");
        assertThat(approvals.existing(Action.Run)).isPresent();
        assertThat(approvals.existing(Action.Pause)).isEmpty();
    }

    @Test
    void anApprovalLeftByAnEarlierClusterIsSteppedAround() {
        Approvals approvals = among(approval("shop-7", OTHER_DIGEST, Action.Reject, null));
        assertThat(nameFor(approvals, Action.Run)).isEqualTo("shop-7-3fa93fa93fa9");
        assertThat(approvals.existing(Action.Run)).isEmpty();
        assertThat(approvals.holdsBefore(3, "")).isEmpty();
    }

    @Test
    void anApprovalUnderTheOtherNameIsFoundOnceTheLeftoverIsGone() {
        Approvals approvals = among(approval("shop-7-3fa93fa93fa9", DIGEST, Action.Run, 1));
        assertThat(nameFor(approvals, Action.Run)).isEqualTo("shop-7-3fa93fa93fa9");
    }

    @Test
    void aPauseAndALowerGateStillHoldThePlan() {
        Approvals approvals = among(
                approval("shop-7", DIGEST, Action.Run, 1),
                approval("shop-7-pause", DIGEST, Action.Pause, null),
                approval("from-git", DIGEST, Action.Run, 2));
        assertThat(approvals.holdsBefore(3, "shop-7"))
                .containsExactly(
                        "approval shop-7-pause still pauses the plan: lift it with 'kubectl shard resume shop-7 -n db'",
                        "approval from-git still stops the plan after step 2: raise or remove its throughStep");
        assertThat(approvals.holdsBefore(2, "shop-7")).hasSize(1);
    }

    private static Approvals among(RebalanceApproval... approvals) {
        return new Approvals(plan("null"), List.of(approvals));
    }

    private static String nameFor(Approvals approvals, Action action) {
        return approvals
                .draft(action, "ann", Approvals.Bounds.NONE)
                .getMetadata()
                .getName();
    }
}
