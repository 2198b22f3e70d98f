package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.GlobalIndex;
import java.util.List;
import java.util.Set;

/** A GlobalIndex of the cluster shop, and what it should hold. The table and its columns are as SQL names them. */
record IndexProbe(Shop shop, String name, String table, String column, String key) {
    static String manifest(String name, String distributedTable, String column) {
        return Manifests.resource(
                "GlobalIndex",
                name,
                "cluster: shop, distributedTable: %s, column: %s, shards: 2".formatted(distributedTable, column));
    }

    /** Returns its id, which changes when it is built anew. */
    String awaitLive() {
        shop.namespace().awaitReason(GlobalIndex.class, name, "Indexed");
        return shop.sql("SELECT id FROM shardwright.global_index WHERE state = 'Live' AND name = '%s'".formatted(name))
                .getFirst();
    }

    List<String> entries() {
        return shop.sql("SELECT digest, key FROM shardwright_index.\"%s\"".formatted(name));
    }

    List<String> needed() {
        return shop.sql("SELECT DISTINCT shardwright.digest(%s::text), %s FROM %s WHERE %1$s IS NOT NULL"
                .formatted(column, key, table));
    }

    /** With no writer left. Look-ups would hide a fault here whenever they ask every shard. */
    void assertComplete() {
        Kube.eventually(
                () -> assertThat(shop.sql("SELECT shardwright.await_indexes()")).containsExactly("t"));
        assertThat(Set.copyOf(entries()).containsAll(needed()))
                .as("every row has its entry")
                .isTrue();
    }

    void awaitNothingSpare() {
        Kube.eventually(() -> {
            shop.poke();
            assertThat(entries()).hasSameSizeAs(needed());
        });
        assertComplete();
    }

    /** The shard keys of the rows that the SQL function finds. */
    List<String> lookup(String arguments) {
        return shop.sql("SELECT %s FROM shardwright.lookup(NULL::%s, '%s', %s) ORDER BY 1"
                .formatted(key, table, column.replace("\"", "").replace("'", "''"), arguments));
    }
}
