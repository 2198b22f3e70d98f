package dev.shardwright.operator.advisor;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.api.DistributedTableSpec.Strategy;
import dev.shardwright.api.Finding;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.operator.claim.Claim;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Schema;
import java.util.List;
import java.util.Map;

/**
 * A distributed table, as it is declared and laid out.
 *
 * @param resource the name of its DistributedTable
 * @param uid that resource's
 * @param keys by shard group
 * @param shown the findings in its status
 */
record Subject(
        Cluster cluster,
        String resource,
        String uid,
        Schema.Table table,
        boolean retained,
        Map<String, KeySet> keys,
        List<Finding> shown) {

    record Cluster(String namespace, String name, EngineName engine) {}

    static List<Subject> of(ShardCluster owner, List<Claim> claims, Placement placement) {
        var cluster = new Cluster(
                owner.getMetadata().getNamespace(),
                owner.getMetadata().getName(),
                owner.getSpec().engine());
        Map<String, KeySet> keys =
                placement.shardGroups().stream().collect(toMap(Placement.Placed::id, Placement.Placed::keys));
        return claims.stream()
                .map(claim -> new Subject(
                        cluster,
                        claim.resource().getMetadata().getName(),
                        claim.resource().getMetadata().getUid(),
                        claim.table(),
                        claim.distribution().orElseThrow().retention() != null,
                        keys,
                        Memory.shown(claim)))
                .toList();
    }

    String id() {
        return table.id();
    }

    String shardKey() {
        return requireNonNullElse(table.shardKey(), "");
    }

    /** From the catalog, since a colocated table's spec does not say. */
    boolean spreadBy(Strategy strategy) {
        return strategy.name().equalsIgnoreCase(table.partitioning());
    }

    KeySet keysOf(String shardGroup) {
        return keys.getOrDefault(shardGroup, KeySet.ALL);
    }
}
