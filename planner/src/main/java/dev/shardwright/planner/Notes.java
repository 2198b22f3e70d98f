package dev.shardwright.planner;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the approver where a plan falls short, and why. */
final class Notes {
    private static final int NAMES_SHOWN = 3;

    private final Layout layout;
    private final Goal goal;
    private final Problem problem;

    private Notes(Layout layout) {
        this.layout = layout;
        goal = layout.goal;
        problem = layout.problem;
    }

    static List<String> on(Layout layout) {
        var notes = new Notes(layout);
        return Stream.of(notes.stranded(), notes.stuck(), notes.imbalance(), notes.crowding())
                .flatMap(Optional::stream)
                .toList();
    }

    private Optional<String> stranded() {
        List<ShardGroup> groups = groups(problem::stranded);
        String cause = problem.eachWorker().anyMatch(problem::stays)
                ? "no worker stays in the allowed pools. Add a worker to "
                        + some(groups.stream().flatMap(group -> group.allowedPools().stream()))
                : "every worker is draining. Add a worker";
        return cannotLeave(groups, cause);
    }

    private Optional<String> stuck() {
        return cannotLeave(groups(layout::stuck), "no disk has room. Add a worker, or grow the volumes");
    }

    private List<ShardGroup> groups(IntPredicate which) {
        return problem.eachGroup().filter(which).mapToObj(problem.groups::get).toList();
    }

    private static Optional<String> cannotLeave(List<ShardGroup> groups, String cause) {
        return groups.isEmpty()
                ? Optional.empty()
                : Optional.of(some(groups.stream().map(ShardGroup::id)) + " cannot leave "
                        + some(groups.stream().map(ShardGroup::worker)) + ": " + cause + ".");
    }

    private Optional<String> imbalance() {
        List<Integer> outside = problem.eachWorker()
                .filter(w -> problem.stays(w) && !goal.withinTolerance((double) layout.load(w), goal.weightedShare[w]))
                .boxed()
                .sorted(Comparator.comparingDouble(w -> -Math.abs(deviation(w))))
                .toList();
        if (outside.isEmpty()) {
            return Optional.empty();
        }
        int worst = outside.getFirst();
        return Optional.of(String.format(
                Locale.ROOT,
                "%s outside the tolerance of %.0f%%, with %s %.1f%% %s its share: %s.",
                outside.size() == 1 ? "1 worker stays" : outside.size() + " workers stay",
                100 * goal.tolerance,
                problem.workers.get(worst).name(),
                100 * Math.abs(deviation(worst)),
                deviation(worst) > 0 ? "above" : "below",
                causeOfImbalance()));
    }

    private String causeOfImbalance() {
        if (problem.eachWorker().anyMatch(layout::full)) {
            return "there is no room for more on "
                    + some(problem.eachWorker()
                            .filter(layout::full)
                            .mapToObj(w -> problem.workers.get(w).name()));
        }
        if (!goal.giants.isEmpty()) {
            return some(goal.giants.keySet().stream()
                            .map(g -> problem.groups.get(g).id()))
                    + (goal.giants.size() == 1 ? " is" : " are each")
                    + " larger than a worker's share, and a shard group cannot be divided";
        }
        if (problem.eachWorker().anyMatch(w -> !goal.withinTolerance(goal.share[w], goal.weightedShare[w]))) {
            return "the shard groups' allowed pools permit no even spread";
        }
        return "the shard groups are too few or too large to be spread more evenly at a fair cost";
    }

    private Optional<String> crowding() {
        List<Integer> crowded =
                problem.eachGroup().filter(layout::crowded).boxed().toList();
        if (crowded.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of("Too much of colocation group "
                + some(crowded.stream().map(g -> problem.groups.get(g).colocationGroup()))
                + " stays on "
                + some(crowded.stream()
                        .map(g -> problem.workers.get(layout.workerOf(g)).name()))
                + ": spreading it further would unbalance the workers.");
    }

    private double deviation(int worker) {
        return layout.load(worker) / goal.weightedShare[worker] - 1;
    }

    private static String some(Stream<String> names) {
        List<String> distinct = names.distinct().sorted().toList();
        String shown = distinct.stream().limit(NAMES_SHOWN).collect(Collectors.joining(", "));
        return distinct.size() > NAMES_SHOWN ? shown + " and " + (distinct.size() - NAMES_SHOWN) + " more" : shown;
    }
}
