package dev.shardwright.operator.retention;

import dev.shardwright.api.RetentionStatus;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.operator.claim.Claim;
import dev.shardwright.operator.cluster.Database;
import dev.shardwright.operator.kube.Jobs;
import dev.shardwright.operator.kube.Verdict;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries out the retention policies of a cluster's tables. */
public final class Retainer {
    /** @param verdict for the condition Retaining */
    public record Outcome(Verdict verdict, @Nullable RetentionStatus status) {}

    private final Jobs jobs;

    public Retainer(Jobs jobs) {
        this.jobs = jobs;
    }

    /** Starts what is due, and says how each of the tables with a policy stands, by {@link Claim#label()}. */
    public Map<String, Outcome> tend(
            ShardCluster cluster, Database database, List<Claim> distributed, Jobs.View running) {
        return Map.of();
    }
}
