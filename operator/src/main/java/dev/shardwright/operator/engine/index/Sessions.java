package dev.shardwright.operator.engine.index;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jdbi.v3.core.Handle;

/** Sessions that are opened when they are first needed, and then kept. Each serves one thread at a time. */
final class Sessions<K> implements AutoCloseable {
    private final Function<K, Handle> opener;
    private final Map<K, Handle> open = new ConcurrentHashMap<>();

    Sessions(Function<K, Handle> opener) {
        this.opener = opener;
    }

    Handle to(K place) {
        return open.computeIfAbsent(place, opener);
    }

    List<Handle> all() {
        return List.copyOf(open.values());
    }

    void keepOnly(Predicate<K> needed) {
        for (K place : List.copyOf(open.keySet())) {
            if (!needed.test(place)) {
                requireNonNull(open.remove(place)).close();
            }
        }
    }

    @Override
    public void close() {
        keepOnly(place -> false);
    }
}
