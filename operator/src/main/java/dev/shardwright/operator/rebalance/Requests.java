package dev.shardwright.operator.rebalance;

import dev.shardwright.api.Api;
import dev.shardwright.api.RebalancePlan;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The values of the annotations that ask for a plan. The catalog keeps those that were answered, a line for each. */
record Requests(String rebalance, String abandon) {
    static Requests parse(String text) {
        String[] lines = text.split("\n", 2);
        return new Requests(lines[0], lines.length > 1 ? lines[1] : "");
    }

    Requests updatedBy(Map<String, String> annotations) {
        return new Requests(
                annotations.getOrDefault(Api.REBALANCE_ANNOTATION, rebalance).replace('\n', ' '),
                annotations.getOrDefault(RebalancePlan.ABANDON_ANNOTATION, abandon));
    }

    String text() {
        return abandon.isEmpty() ? rebalance : rebalance + "\n" + abandon;
    }

    List<String> toAbandon() {
        return Stream.of(abandon.split("@", 2)[0].split(",", -1))
                .map(String::strip)
                .distinct()
                .sorted()
                .toList();
    }
}
