package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Inventory;
import dev.shardwright.operator.engine.Inventory.Part;
import dev.shardwright.operator.engine.Sql;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** A table has its own name in each shard's database. */
record PostgresInventory(Connections connections) implements Inventory {
    @Override
    public List<Part> parts() {
        try (Handle catalog = connections.brief()) {
            return Sql.rows(catalog.select("""
                    SELECT t.name AS table_id, shard_group, worker, database, t.name AS relation
                    FROM shardwright.distributed_table t JOIN shardwright.live_shard USING (colocation_group)
                    ORDER BY position"""), Part.class);
        }
    }
}
