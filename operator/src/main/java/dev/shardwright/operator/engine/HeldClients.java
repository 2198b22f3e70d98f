package dev.shardwright.operator.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jdbi.v3.core.JdbiException;

/** Keeps clients waiting in the poolers, between their transactions, while a node has no primary. */
public final class HeldClients implements AutoCloseable {
    /** While a session of this name lasts, a pooler lets a pause last for half a minute. */
    private static final String SESSION = "shardwright switchover";

    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Connections connections;
    private final Map<Console, List<String>> held = new ConcurrentHashMap<>();

    public HeldClients(Connections connections) {
        this.connections = connections;
    }

    /**
     * Says whether every transaction ended in time.
     *
     * @param poolers their addresses
     * @param host picks the databases to hold, by where they lead
     */
    public boolean hold(List<String> poolers, Predicate<String> host) {
        if (Parallel.map(poolers, address -> prepare(address, host)).contains(false)) {
            return false;
        }
        Instant deadline = Instant.now().plus(PATIENCE);
        return !Parallel.map(held.entrySet(), pooler -> pooler.getKey().pause(pooler.getValue(), deadline))
                .contains(false);
    }

    private boolean prepare(String address, Predicate<String> host) {
        try {
            var console = new Console(connections, address, SESSION);
            held.put(console, List.of());
            List<String> databases = console.databases(host);
            held.put(console, databases);
            console.prepare(databases, Set.of());
            return true;
        } catch (JdbiException _) {
            return false;
        }
    }

    @Override
    public void close() {
        Parallel.forEach(held.entrySet(), pooler -> {
            try (Console console = pooler.getKey()) {
                console.send("RESUME", pooler.getValue());
            }
        });
    }
}
