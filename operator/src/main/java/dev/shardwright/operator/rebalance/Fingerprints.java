package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.Reshard;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.Step;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.operator.engine.Digests;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.sharding.Change;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The digests that tie a plan to what it was made for. None covers a size, since sizes never stand still. */
final class Fingerprints {
    private Fingerprints() {}

    /** What an approval names. */
    static String plan(String clusterUid, long sequence, List<Step> steps) {
        return Digests.of(List.of(
                clusterUid,
                sequence,
                steps.stream().map(Fingerprints::withoutSizes).toList()));
    }

    private static List<?> withoutSizes(Step step) {
        List<?> common = Arrays.asList(
                step.number(),
                step.type().name(),
                step.shardGroup(),
                step.source(),
                step.target(),
                step.tables(),
                step.layouts(),
                step.blocksWrites(),
                step.verification());
        if (step.lostShardGroups() != null) {
            return List.of(common, step.lostShardGroups());
        }
        Reshard reshard = step.reshard();
        return reshard == null
                ? common
                : List.of(
                        common,
                        reshard.colocationGroup(),
                        reshard.parents(),
                        reshard.children().stream()
                                .map(child -> List.of(child.keys(), child.worker(), child.automatic()))
                                .toList(),
                        reshard.newKeys());
    }

    /** The workers that the spec asks for, and their weights. */
    static String workers(ShardCluster cluster) {
        return Digests.of(new TreeMap<>(cluster.wantedWorkers())
                .entrySet().stream()
                        .map(worker ->
                                List.of(worker.getKey(), worker.getValue().weight()))
                        .toList());
    }

    /** What the user has declared: the cluster's spec, the tables that wait for a plan, and the rules that ask for one. */
    static String inputs(World world) {
        ObjectMeta cluster = world.cluster().getMetadata();
        List<String> waiting = world.survey().batches().stream()
                .filter(world.survey().needsApproval())
                .flatMap(batch -> batch.descriptions().stream())
                .sorted()
                .toList();
        Set<String> changing = world.directory().changes().stream()
                .filter(Change::declared)
                .map(Change::colocationGroup)
                .collect(toSet());
        List<?> rules = world.wishes().all().stream()
                .filter(wish -> wish.restricted()
                        || changing.contains(wish.colocationGroup())
                        || (wish.spec() != null && wish.spec().maxShardSize() != null))
                .map(wish -> Arrays.asList(
                        wish.spec(),
                        wish.tenants().stream().map(TenantPlacement::getSpec).toList()))
                .toList();
        return Digests.of(List.of(cluster.getUid(), cluster.getGeneration(), waiting, rules));
    }

    /** Where the shard groups are that a plan leaves in place, in the colocation groups in which it takes others. */
    static String placements(List<Step> steps, Placement placement) {
        Set<String> touched = steps.stream()
                .flatMap(step -> Stream.ofNullable(step.shardGroup()))
                .map(Placement.Placed::colocationGroupOf)
                .collect(toSet());
        return Digests.of(Outlook.untouched(steps, placement).stream()
                .filter(group -> touched.contains(group.colocationGroup()))
                .map(group -> List.of(group.id(), group.worker()))
                .toList());
    }
}
