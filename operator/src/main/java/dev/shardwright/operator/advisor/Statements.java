package dev.shardwright.operator.advisor;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.shardwright.operator.advisor.Reading.Calls;
import dev.shardwright.operator.engine.QueryShape;
import dev.shardwright.operator.engine.Statistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out which statements have run since the last reading.
 *
 * @param traffic by node
 */
record Statements(String coordinator, Map<String, Statistics.Traffic> traffic, Reading last, Duration interval) {
    private static final int MOST_PARSED = 500;

    record Parsed(List<Reading.Use> uses, Map<String, Optional<QueryShape>> shapes) {}

    private record Ran(String node, Statistics.Statement statement, Calls calls) {}

    Map<String, Map<String, Calls>> counts() {
        return traffic.entrySet().stream()
                .collect(toMap(
                        Map.Entry::getKey,
                        node -> node.getValue().statements().stream()
                                .collect(toMap(Statistics.Statement::id, Statements::total, Calls::plus))));
    }

    /** @param wanted false while there is no table that a finding could be about */
    Parsed parse(boolean wanted) {
        var uses = new ArrayList<Reading.Use>();
        var shapes = new HashMap<String, Optional<QueryShape>>();
        for (List<Ran> alike : wanted ? mostCalled() : List.<List<Ran>>of()) {
            String text = alike.getFirst().statement().text();
            Optional<QueryShape> parsed =
                    Optional.ofNullable(last.shapes().get(text)).orElseGet(() -> QueryShape.of(text));
            shapes.put(text, parsed);
            parsed.ifPresent(shape -> alike.forEach(ran -> uses.add(new Reading.Use(
                    shape,
                    ran.node().equals(coordinator),
                    ran.node(),
                    ran.statement().database(),
                    ran.calls()))));
        }
        return new Parsed(uses, shapes);
    }

    private List<List<Ran>> mostCalled() {
        return traffic.entrySet().stream()
                .flatMap(node -> node.getValue().statements().stream()
                        .map(statement -> new Ran(node.getKey(), statement, since(node.getKey(), statement))))
                .filter(ran -> ran.calls().calls() > 0)
                .collect(groupingBy(ran -> ran.statement().text()))
                .values()
                .stream()
                .sorted(comparingLong((List<Ran> alike) ->
                        -alike.stream().mapToLong(ran -> ran.calls().calls()).sum()))
                .limit(MOST_PARSED)
                .toList();
    }

    /** The calls of a statement that is new to us count only if they are all recent. */
    private Calls since(String node, Statistics.Statement statement) {
        Calls before = last.counts().getOrDefault(node, Map.of()).get(statement.id());
        if (before == null) {
            return statement.age() <= History.RECENT * interval.toSeconds() ? total(statement) : Calls.NONE;
        }
        return new Calls(statement.calls() - before.calls(), statement.rows() - before.rows());
    }

    private static Calls total(Statistics.Statement statement) {
        return new Calls(statement.calls(), statement.rows());
    }
}
