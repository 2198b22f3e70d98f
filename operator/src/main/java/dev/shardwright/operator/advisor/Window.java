package dev.shardwright.operator.advisor;

import static java.util.stream.Collectors.toMap;

import dev.shardwright.operator.advisor.Reading.Calls;
import dev.shardwright.operator.engine.Statistics.Counters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one table between two readings.
 *
 * @param exact false after a move, a reset or a restart. Some of its counters then cover another time than the window
 * @param counters by shard group
 * @param queries the calls by the shard group that they were sent to, or {@link #COORDINATOR}
 */
record Window(
        double seconds,
        boolean exact,
        long grownBytes,
        Map<String, Counters> counters,
        Map<Query, Map<String, Calls>> queries) {
    static final String COORDINATOR = "";
    static final Window EMPTY = new Window(0, true, 0, Map.of(), Map.of());

    /** A statement's calls, as they bear on one table. */
    record Asked(Query query, Reading.Use use) {}

    static Window between(Reading.@Nullable Table before, Reading.Table now, double seconds, List<Asked> asked) {
        Map<Object, Reading.Shard> earlier = before == null
                ? Map.of()
                : before.shards().stream().collect(toMap(Reading.Shard::part, shard -> shard));
        boolean exact = earlier.size() == now.shards().size();
        var counters = new HashMap<String, Counters>();
        var shardGroups = new HashMap<List<String>, String>();
        for (Reading.Shard shard : now.shards()) {
            Reading.Shard then = earlier.get(shard.part());
            Counters total = shard.figures().counters();
            Counters change = then == null ? total : total.minus(then.figures().counters());
            boolean continues =
                    then != null && then.figures().oid() == shard.figures().oid() && !change.anyNegative();
            counters.put(shard.part().shardGroup(), continues ? change : total);
            shardGroups.put(
                    List.of(shard.part().worker(), shard.part().database()),
                    shard.part().shardGroup());
            exact &= continues;
        }
        var queries = new HashMap<Query, Map<String, Calls>>();
        for (Asked one : asked) {
            Reading.Use use = one.use();
            String place = use.onCoordinator() ? COORDINATOR : shardGroups.get(List.of(use.node(), use.database()));
            if (place != null) {
                queries.computeIfAbsent(one.query(), query -> new HashMap<>()).merge(place, use.calls(), Calls::plus);
            }
        }
        return new Window(seconds, exact, before == null ? 0 : now.bytes() - before.bytes(), counters, queries);
    }

    Window plus(Window other) {
        return new Window(
                seconds + other.seconds,
                exact && other.exact,
                grownBytes + other.grownBytes,
                merge(counters, other.counters, Counters::plus),
                merge(queries, other.queries, (one, two) -> merge(one, two, Calls::plus)));
    }

    Counters of(String shardGroup) {
        return counters.getOrDefault(shardGroup, Counters.NONE);
    }

    Counters total() {
        return counters.values().stream().reduce(Counters.NONE, Counters::plus);
    }

    /** Whether the table is known to have been used. */
    boolean busy() {
        return exact && !total().equals(Counters.NONE);
    }

    private static <K, V> Map<K, V> merge(Map<K, V> one, Map<K, V> other, BinaryOperator<V> add) {
        var all = new HashMap<>(one);
        other.forEach((key, value) -> all.merge(key, value, add));
        return all;
    }
}
