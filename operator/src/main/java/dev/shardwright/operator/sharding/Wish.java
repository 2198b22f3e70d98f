package dev.shardwright.operator.sharding;

import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.KeySet;
import dev.shardwright.api.TenantPlacement;
import dev.shardwright.operator.engine.Placement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What users have declared for one colocation group.
 *
 * @param spec of its first table; absent if no resource agrees with that table as it is
 * @param restricted whether any of its resources names a pool
 * @param tenants oldest first
 */
public record Wish(
        String colocationGroup,
        @Nullable DistributedTableSpec spec,
        boolean restricted,
        List<TenantPlacement> tenants) {

    /** The keys that only the database can spell, hash or order. */
    Set<String> values(List<Placement.Placed> shardGroups) {
        if (spec == null) {
            return Set.of();
        }
        var values = new HashSet<String>();
        tenants.forEach(tenant -> values.addAll(tenant.getSpec().keys()));
        Stream.ofNullable(spec.lists())
                .flatMap(List::stream)
                .flatMap(list -> Stream.ofNullable(list.values()))
                .forEach(values::addAll);
        Stream.ofNullable(spec.ranges())
                .flatMap(List::stream)
                .forEach(range -> values.addAll(ends(KeySet.range(range.from(), range.to()))));
        if (spec.strategy() != DistributedTableSpec.Strategy.List) {
            for (Placement.Placed group : shardGroups) {
                values.addAll(ends(group.keys()));
                values.addAll(group.keys().values());
            }
        }
        return Set.copyOf(values);
    }

    static List<String> ends(KeySet keys) {
        return Stream.concat(Stream.ofNullable(keys.from()), Stream.ofNullable(keys.to()))
                .toList();
    }
}
