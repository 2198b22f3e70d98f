package dev.shardwright.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Plans the moves that balance a cluster. The same snapshot always gives the same plan. */
public final class Planner {
    /** A move that brings the cluster less than this much nearer the goal, for each byte it copies, is pointless. */
    private static final double FAIR_YIELD = 0.1;

    /** An imbalance of fewer bytes is not worth an approver's time, however large it is as a fraction. */
    private static final long MEANINGFUL_BYTES = 64L << 20;

    private Planner() {}

    /**
     * Empties the draining workers, brings each other worker within the tolerance of its weighted share, and keeps
     * each colocation group spread, by moving few bytes. Where that is out of reach, the plan gets near and its notes
     * say why. Planning again on a plan's result gives no moves.
     */
    public static Plan plan(Snapshot snapshot, int tolerancePercent) {
        Goal goal = goalFor(snapshot, tolerancePercent);
        Layout layout = search(goal, goal.problem.origin);
        // Short of the goal, a search from the result is what the next plan would be. Its moves belong in this one.
        while (layout.strain() > 0 && layout.cost() > 0) {
            layout = search(goal, layout.placement());
        }
        return new Plan(MoveOrder.interleave(movesTo(layout)), Notes.on(layout));
    }

    /**
     * Whether imbalance alone calls for a plan: some worker is off the share that it could be given by more than twice
     * the tolerance, and by at least 64 MiB. The gap to {@link #plan}'s goal keeps plans from following one another.
     */
    public static boolean isImbalanced(Snapshot snapshot, int tolerancePercent) {
        Goal goal = goalFor(snapshot, tolerancePercent);
        var layout = new Layout(goal, goal.problem.origin);
        return goal.problem.eachWorker().filter(goal.problem::stays).anyMatch(w -> {
            double off = Math.abs(layout.load(w) - goal.share[w]);
            return off > 2 * goal.tolerance * goal.share[w] && off >= MEANINGFUL_BYTES;
        });
    }

    /** Each worker's share of the bytes: by weight, as far as the pools permit, and as if shard groups could be divided. */
    public static Map<String, Double> shares(Snapshot snapshot) {
        var problem = new Problem(snapshot);
        double[] shares = new Shares(problem, problem::stays)
                .withinPools(problem.eachGroup().toArray());
        return problem.eachWorker()
                .boxed()
                .collect(Collectors.toMap(w -> problem.workers.get(w).name(), w -> shares[w]));
    }

    private static Goal goalFor(Snapshot snapshot, int tolerancePercent) {
        if (tolerancePercent < 0 || tolerancePercent > 100) {
            throw new IllegalArgumentException("the tolerance must be from 0 to 100 percent, not " + tolerancePercent);
        }
        return new Goal(new Problem(snapshot), tolerancePercent / 100.0);
    }

    private static Layout search(Goal goal, int[] start) {
        var layout = new Layout(goal, start);
        var descent = new Descent(layout);
        var detours = new Detours(layout);
        descent.evict();
        descent.descend(FAIR_YIELD);
        detours.relieve(FAIR_YIELD);

        // Moves with a poor yield are worth their bytes only if they reach the goal.
        int fair = layout.savepoint();
        descent.descend(0);
        detours.relieve(0);
        if (layout.strain() > 0) {
            layout.rollBack(fair);
        }
        detours.economise();
        if (Exhaustive.improve(layout)) {
            detours.economise();
        }
        return layout;
    }

    private static List<Move> movesTo(Layout layout) {
        Problem problem = layout.problem;
        List<Move> moves = new ArrayList<>();
        for (int g = 0; g < problem.groups.size(); g++) {
            if (layout.workerOf(g) != problem.origin[g]) {
                ShardGroup group = problem.groups.get(g);
                String target = problem.workers.get(layout.workerOf(g)).name();
                moves.add(new Move(group.id(), group.worker(), target, group.bytes()));
            }
        }
        return moves;
    }
}
