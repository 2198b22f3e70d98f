package dev.shardwright.operator.rebalance;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.api.RebalancePlan;
import dev.shardwright.api.RebalancePlanStatus;
import dev.shardwright.api.RebalancePlanStatus.Outcome;
import dev.shardwright.api.RebalancePlanStatus.Phase;
import dev.shardwright.api.RebalancePlanStatus.StepState;
import dev.shardwright.api.RebalancePlanStatus.StepStatus;
import dev.shardwright.api.Step;
import dev.shardwright.operator.engine.Catalog;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.kube.Conditions;
import dev.shardwright.operator.kube.Job;
import dev.shardwright.operator.kube.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns a decision into a RebalancePlan's status.
 *
 * @param sizes of the shard groups, as last measured
 */
record PlanReport(
        RebalancePlan plan, Catalog.PlanEntry entry, PlanDecision decision, World world, Map<String, Long> sizes) {
    private static final int MAX_ERROR = 400;

    /** @param arrived how much of each moving shard group has reached its target */
    RebalancePlanStatus status(Map<String, Long> arrived) {
        RebalancePlanStatus previous = plan.getStatus();
        Map<Integer, StepStatus> known = previous.steps().stream().collect(toMap(StepStatus::number, step -> step));
        List<Step> steps = plan.getSpec().steps();
        List<StepStatus> states = steps.stream()
                .map(step -> step(
                        step,
                        known.getOrDefault(
                                step.number(),
                                new StepStatus(step.number(), StepState.Pending, 0, null, null, null, null)),
                        PlanDecision.job(entry, step, world)))
                .toList();
        long copied = steps.stream()
                .mapToLong(step -> decision.done().contains(step.number())
                        ? step.bytes()
                        : Math.min(step.bytes(), arrived.getOrDefault(String.valueOf(step.shardGroup()), 0L)))
                .sum();
        var conditions = new Conditions(plan, previous, verdict(decision.phase(), decision.message()));
        boolean started = decision.phase() == Phase.Running
                && (entry.phase() == Phase.Running || !decision.start().isEmpty());
        return new RebalancePlanStatus(
                conditions.generation(),
                conditions.list(),
                decision.phase(),
                decision.brake(),
                decision.done().size() + "/" + steps.size(),
                copied,
                since(previous.startedAt(), started),
                since(previous.finishedAt(), decision.phase().ended()),
                states);
    }

    /** For a plan that the catalog does not hold as the cluster's current one. */
    static RebalancePlanStatus stray(RebalancePlan plan) {
        RebalancePlanStatus previous = plan.getStatus();
        var conditions = new Conditions(
                plan,
                previous,
                verdict(
                        Phase.Superseded,
                        "the cluster's catalog does not hold this plan as its current one, so it can never run"));
        return new RebalancePlanStatus(
                conditions.generation(),
                conditions.list(),
                Phase.Superseded,
                null,
                previous.progress(),
                previous.bytesCopied(),
                previous.startedAt(),
                Conditions.now(),
                previous.steps());
    }

    private static Verdict verdict(Phase phase, String message) {
        return new Verdict(phase == Phase.Succeeded, phase == Phase.Failed, phase.name(), message);
    }

    private StepStatus step(Step step, StepStatus previous, Job job) {
        boolean done = decision.done().contains(step.number());
        boolean running =
                decision.active().contains(step.number()) || decision.start().contains(step);
        String error = Optional.ofNullable(job.failure())
                .map(Failure::message)
                .map(message -> message.substring(0, Math.min(message.length(), MAX_ERROR)))
                .orElse(previous.error());
        StepState state;
        if (done) {
            state = StepState.Done;
        } else if (running) {
            state = StepState.Running;
        } else {
            state = error == null || decision.phase().ended() ? StepState.Pending : StepState.Retrying;
        }
        int attempts = Math.max(
                previous.attempts() + (decision.start().contains(step) ? 1 : 0), job.failures() + (running ? 1 : 0));
        return new StepStatus(
                step.number(),
                state,
                attempts,
                done ? null : error,
                since(previous.startedAt(), running),
                since(previous.finishedAt(), done),
                done && previous.outcome() == null ? outcome(step, previous.startedAt()) : previous.outcome());
    }

    /** A step that nobody saw start may have been done by other means, and so unverified. */
    private Outcome outcome(Step step, @Nullable String startedAt) {
        long bytes = step.type() == Step.Type.Move
                ? sizes.getOrDefault(String.valueOf(step.shardGroup()), step.bytes())
                : step.bytes();
        return startedAt == null
                ? new Outcome(bytes, 0, Step.Verification.None)
                : new Outcome(
                        bytes,
                        Duration.between(Instant.parse(startedAt), Instant.now())
                                .toMillis(),
                        requireNonNullElse(step.verification(), Step.Verification.None));
    }

    private static @Nullable String since(@Nullable String earlier, boolean holds) {
        return earlier == null && holds
                ? Instant.now().truncatedTo(ChronoUnit.MILLIS).toString()
                : earlier;
    }
}
