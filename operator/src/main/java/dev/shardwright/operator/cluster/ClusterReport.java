package dev.shardwright.operator.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.api.Finding;
import dev.shardwright.api.NodeStatus;
import dev.shardwright.api.ShardCluster;
import dev.shardwright.api.ShardClusterStatus;
import dev.shardwright.operator.engine.Nodes;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.kube.Conditions;
import dev.shardwright.operator.kube.Verdict;
import dev.shardwright.operator.manifests.NodeManifests;
import dev.shardwright.operator.manifests.Parameters;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what was seen and decided into a ShardCluster's status. */
final class ClusterReport {
    private ClusterReport() {}

    static ShardClusterStatus of(
            ClusterView view,
            ClusterDecision decision,
            NodeManifests manifests,
            @Nullable String plan,
            List<Finding> findings) {
        ShardCluster cluster = view.cluster();
        ShardClusterStatus previous = cluster.getStatus();
        Map<String, NodeStatus> known = previous.nodes().stream().collect(toMap(NodeStatus::name, node -> node));
        Registry registry = view.registry();
        Map<String, List<Placement.Placed>> held = registry == null
                ? Map.of()
                : registry.placement().shardGroups().stream().collect(groupingBy(Placement.Placed::worker));
        List<NodeStatus> nodes = decision.nodes().stream()
                .map(node -> node(
                        node,
                        view,
                        known.get(node.view().name()),
                        held.getOrDefault(node.view().name(), List.of())))
                .toList();
        List<NodeStatus> workers = nodes.subList(0, nodes.size() - 1);

        var conditions = new Conditions(cluster, previous, decision.verdict());
        addParameters(conditions, view, manifests.parameters());
        return new ShardClusterStatus(
                conditions.generation(),
                conditions.list(),
                registry == null ? previous.image() : manifests.image(),
                nodes.getLast(),
                workers,
                workers.stream().filter(worker -> worker.state().serves()).count() + "/"
                        + cluster.wantedWorkers().size(),
                plan,
                findings);
    }

    /** For a cluster whose nodes were not looked at. */
    static ShardClusterStatus refused(ShardCluster cluster, Verdict verdict) {
        ShardClusterStatus previous = cluster.getStatus();
        var conditions = new Conditions(cluster, previous, verdict);
        return new ShardClusterStatus(
                conditions.generation(),
                conditions.list(),
                previous.image(),
                previous.coordinator(),
                previous.workers(),
                previous.readyWorkers(),
                previous.plan(),
                previous.findings());
    }

    private static NodeStatus node(
            NodeAssessment assessment, ClusterView view, @Nullable NodeStatus known, List<Placement.Placed> held) {
        NodeView node = assessment.view();
        Registry registry = view.registry();
        if (registry == null && known != null) {
            return new NodeStatus(
                    node.name(),
                    node.node().pool(),
                    assessment.state(),
                    assessment.message(),
                    known.systemId(),
                    known.shardGroups(),
                    known.shards(),
                    known.bytes());
        }
        Nodes.Health health = node.health();
        String systemId = view.recordedSystemId(node);
        if (systemId == null && health != null && assessment.state().serves()) {
            systemId = health.systemId();
        }
        Map<String, Long> sizes = registry == null ? Map.of() : registry.sizes();
        return new NodeStatus(
                node.name(),
                node.node().pool(),
                assessment.state(),
                assessment.message(),
                systemId,
                held.size(),
                held.stream().mapToInt(Placement.Placed::shards).sum(),
                held.stream()
                        .mapToLong(group -> sizes.getOrDefault(group.id(), 0L))
                        .sum());
    }

    /** Patroni drops a parameter that it finds wrong, and says so only in its log. */
    private static void addParameters(Conditions conditions, ClusterView view, Map<String, String> parameters) {
        Set<String> declared =
                Parameters.declared(view.cluster().getSpec().postgresql()).keySet();
        List<Nodes.Health> answers = view.nodes().stream()
                .flatMap(node -> Stream.ofNullable(node.health()))
                .toList();
        List<String> missing = declared.stream()
                .filter(name -> answers.stream()
                        .anyMatch(health -> !String.valueOf(parameters.get(name))
                                .equalsIgnoreCase(health.parameters().get(name))))
                .toList();
        String type = ShardClusterStatus.PARAMETERS_APPLIED;
        if (!missing.isEmpty()) {
            conditions.add(
                    type,
                    false,
                    "NotAccepted",
                    "PostgreSQL has not taken " + Conditions.few(missing)
                            + ": if that lasts over a minute, check the name and the value");
        } else if (view.nodes().stream().anyMatch(node -> Pods.restartPending(node.pod()))) {
            conditions.add(
                    type,
                    false,
                    "RestartPending",
                    "some parameters take effect at a restart; the nodes restart one by one while no plan runs");
        } else if (answers.size() == view.nodes().size()) {
            conditions.add(type, true, "Applied", "every node runs with the declared parameters");
        }
    }
}
