package dev.shardwright.operator.engine;

import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.WorkerPool;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's worker pools, and which of them a rule allows.
 *
 * @param workers those that the spec asks for, by name
 */
public record WorkerPools(Map<String, WorkerPool> workers) {

    /** The pools that both rules name. A rule that is absent allows any; if both are, any that is not dedicated. */
    public Set<String> allowed(@Nullable Collection<String> rule, @Nullable Collection<String> other) {
        return allowed(
                Stream.concat(Stream.ofNullable(rule), Stream.ofNullable(other)).toList());
    }

    public Set<String> allowed(List<? extends Collection<String>> rules) {
        if (rules.isEmpty()) {
            return workers.values().stream()
                    .filter(pool -> !pool.dedicated())
                    .map(WorkerPool::name)
                    .collect(toSet());
        }
        var allowed = new HashSet<>(rules.getFirst());
        rules.forEach(allowed::retainAll);
        return allowed;
    }

    public List<String> workersIn(Set<String> pools) {
        return workers.entrySet().stream()
                .filter(worker -> pools.contains(worker.getValue().name()))
                .map(Map.Entry::getKey)
                .toList();
    }

    public boolean dedicated(String name) {
        return workers.values().stream()
                .anyMatch(pool -> pool.dedicated() && pool.name().equals(name));
    }
}
