package dev.shardwright.operator.cluster;

import static java.util.Comparator.comparing;

import dev.shardwright.api.NodeStatus.State;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.kube.Job;
import dev.shardwright.operator.kube.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What to do about a cluster now. A pure function of its snapshot.
 *
 * @param nodes the workers, then the coordinator
 */
record ClusterDecision(List<NodeAssessment> nodes, List<Task> tasks, List<Disruption> disruptions, Verdict verdict) {

    static ClusterDecision of(ClusterView view) {
        List<NodeAssessment> nodes =
                view.nodes().stream().map(node -> NodeAssessment.of(node, view)).toList();
        boolean allServe = nodes.stream().allMatch(node -> node.state().serves());
        Optional<Task> next = allServe ? clusterTask(view) : Optional.empty();
        List<Task> needed = Stream.concat(nodes.stream().flatMap(node -> Stream.ofNullable(node.task())), next.stream())
                .distinct()
                .toList();
        List<Task> tasks = needed.stream()
                .filter(task -> view.jobs().due(task.jobName()) && mayStart(task, view, nodes))
                .toList();
        List<Disruption> disruptions = Rollout.next(view, allServe && tasks.isEmpty());
        return new ClusterDecision(nodes, tasks, disruptions, verdict(view, nodes, needed, disruptions));
    }

    private static Optional<Task> clusterTask(ClusterView view) {
        Registry registry = view.registry();
        if (registry != null && !registry.applicationCanLogIn()) {
            return Optional.of(new Task(Task.Kind.ResetPassword, ""));
        }
        return view.pendingScripts().stream().findFirst().map(script -> new Task(Task.Kind.RunScript, script.id()));
    }

    /** Changing the node list locks it against the application, so it never queues behind a move or a dead node. */
    private static boolean mayStart(Task task, ClusterView view, List<NodeAssessment> nodes) {
        Registry registry = view.registry();
        if (registry == null || task.kind() == Task.Kind.ResetPassword || task.kind() == Task.Kind.UpdateExtensions) {
            return true;
        }
        boolean membersAnswer = nodes.stream()
                .filter(node -> node.view().node().isCoordinator()
                        || registry.members().containsKey(node.view().name()))
                .allMatch(node -> node.state().serves() || node.state() == State.Registering || node.task() != null);
        return membersAnswer && registry.placement().runningSessions().isEmpty();
    }

    private static Verdict verdict(
            ClusterView view, List<NodeAssessment> nodes, List<Task> needed, List<Disruption> disruptions) {
        // The worst first, and among equals the coordinator, which the workers wait for.
        Comparator<NodeAssessment> urgency = comparing((NodeAssessment node) -> node.state() != State.Blocked)
                .thenComparing(node -> node.view().health() != null)
                .thenComparing(node -> !node.view().node().isCoordinator());
        List<NodeAssessment> troubled = nodes.stream()
                .filter(node -> !node.state().serves())
                .sorted(urgency)
                .toList();
        if (!troubled.isEmpty()) {
            NodeAssessment first = troubled.getFirst();
            String others = troubled.size() > 1 ? " (and " + (troubled.size() - 1) + " more; see status.workers)" : "";
            return new Verdict(
                    false,
                    first.state() == State.Blocked,
                    first.reason(),
                    first.view().name() + ": " + first.message() + others);
        }
        return nodes.stream()
                .flatMap(node -> Stream.ofNullable(node.view().refusal()))
                .findFirst()
                .or(() -> Optional.ofNullable(view.image().hindrance()))
                .or(() -> disruptions.stream()
                        .filter(Disruption::ofPrimary)
                        .findFirst()
                        .map(next -> view.jobs()
                                .get(next.jobName())
                                .verdict(Verdict.waiting("NodeRestarting", next.describe()))))
                .or(() -> view.nodes().stream()
                        .filter(node -> Rollout.handover(node, view, List.of()).isPresent()
                                && view.jobs().anyRunning())
                        .findFirst()
                        .map(node -> Verdict.waiting(
                                "NodeRestarting", node.name() + " is changing or restarting its primary")))
                .or(() -> needed.stream()
                        .findFirst()
                        .map(task -> pending(task, view.jobs().get(task.jobName()))))
                .or(() -> Optional.ofNullable(view.registry())
                        .flatMap(Registry::closedEntrance)
                        .map(cause -> Verdict.waiting("PoolerUnavailable", cause)))
                .orElseGet(() ->
                        Verdict.ready("Ready", "the coordinator and all workers are registered, in sync and writable"));
    }

    private static Verdict pending(Task task, Job job) {
        Failure failure = job.failure();
        String failed = failure == null ? "" : " failed: " + failure.message();
        return switch (task.kind()) {
            case RunScript ->
                failure == null || failure.passing()
                        ? Verdict.waiting("Bootstrapping", "running the bootstrap script " + task.subject() + failed)
                        : Verdict.stalled(
                                "BootstrapFailed",
                                "the bootstrap script " + task.subject() + failed + ". Correct it in its ConfigMap");
            case ResetPassword ->
                Verdict.waiting(
                        "ResettingPassword", "giving the application's role the password in its Secret" + failed);
            default ->
                Verdict.waiting("UpdatingWorkers", "changing whether " + task.subject() + " takes new shards" + failed);
        };
    }
}
