package dev.shardwright.operator.rebalance;

import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Vitals;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jdbi.v3.core.JdbiException;

/** The nodes' vitals. Many steps can end within a second, and asking after each would slow the nodes down. */
final class RecentVitals {
    private static final Duration LIFETIME = Duration.ofSeconds(1);

    private record Measured(Instant at, Brakes.Reading reading) {}

    private final Map<String, Measured> byHost = new ConcurrentHashMap<>();

    /** For one reconcile, in which each node is asked only if a step needs it, and once at most. */
    Function<String, Brakes.Reading> of(Connections connections) {
        Instant longAgo = Instant.now().minus(LIFETIME);
        byHost.values().removeIf(measured -> measured.at().isBefore(longAgo));
        var seen = new HashMap<String, Brakes.Reading>();
        return node -> seen.computeIfAbsent(node, _ -> recent(connections, node));
    }

    private Brakes.Reading recent(Connections connections, String node) {
        Measured measured = byHost.get(connections.host(node));
        if (measured == null) {
            Brakes.Reading reading = read(connections, node);
            measured = new Measured(Instant.now(), reading);
            byHost.put(connections.host(node), measured);
        }
        return measured.reading();
    }

    private static Brakes.Reading read(Connections connections, String node) {
        try {
            return new Brakes.Reading(Vitals.of(connections, node), "");
        } catch (JdbiException e) {
            return new Brakes.Reading(null, Failure.of(e).message());
        }
    }
}
