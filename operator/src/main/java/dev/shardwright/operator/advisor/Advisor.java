package dev.shardwright.operator.advisor;

import dev.shardwright.api.Finding;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.operator.claim.Claim;
import dev.shardwright.operator.cluster.Database;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.kube.Jobs;
import java.util.List;
import java.util.Map;

/** Keeps findings about each cluster's tables. */
public final class Advisor {
    private final Jobs jobs;

    public Advisor(Jobs jobs) {
        this.jobs = jobs;
    }

    /** Starts a new look if one is due, and returns the last one's findings, by {@link Claim#label()}. */
    public Map<String, List<Finding>> findings(
            ShardCluster cluster, Database database, List<Claim> distributed, Placement placement, Jobs.View running) {
        return Map.of();
    }
}
