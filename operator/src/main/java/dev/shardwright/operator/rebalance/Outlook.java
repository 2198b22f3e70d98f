package dev.shardwright.operator.rebalance;

import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.Step;
import dev.shardwright.operator.engine.Placement;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** What a plan's steps take away and bring, whichever of them are done already. */
final class Outlook {
    private Outlook() {}

    /** The sizes of the shard groups on each worker that will have any. */
    static Map<String, LongSummaryStatistics> of(List<Step> steps, Placement placement, Map<String, Long> sizes) {
        var workers = new HashMap<String, LongSummaryStatistics>();
        BiConsumer<String, Long> add =
                (worker, bytes) -> workers.computeIfAbsent(worker, _ -> new LongSummaryStatistics())
                        .accept(bytes);
        untouched(steps, placement).forEach(group -> add.accept(group.worker(), sizes.getOrDefault(group.id(), 0L)));
        for (Step step : steps) {
            if (step.reshard() != null) {
                step.reshard().children().forEach(child -> add.accept(child.worker(), child.bytes()));
            } else if (step.type() == Step.Type.Move) {
                step.arrivals().forEach(add);
            }
        }
        return workers;
    }

    /** The shard groups that the steps neither take away nor make. */
    static List<Placement.Placed> untouched(List<Step> steps, Placement placement) {
        Set<String> taken = steps.stream()
                .filter(step -> step.reshard() == null || !step.reshard().newKeys())
                .flatMap(step -> step.shardGroups().stream())
                .collect(toSet());
        Set<List<Object>> made = steps.stream()
                .flatMap(step -> Stream.ofNullable(step.reshard()))
                .flatMap(reshard -> reshard.children().stream()
                        .map(child -> List.<Object>of(reshard.colocationGroup(), child.keys())))
                .collect(toSet());
        return placement.shardGroups().stream()
                .filter(group ->
                        !taken.contains(group.id()) && !made.contains(List.of(group.colocationGroup(), group.keys())))
                .toList();
    }
}
