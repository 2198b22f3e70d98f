package dev.shardwright.operator.engine.citus;

import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Inventory;
import dev.shardwright.operator.engine.Sql;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** A shard is a table of its own on a worker. */
record CitusInventory(Connections connections) implements Inventory {
    @Override
    public List<Part> parts() {
        try (Handle handle = connections.brief()) {
            CitusShards.distrustStatistics(handle);
            return Sql.rows(
                    handle.select("WITH " + CitusShards.WITH_SHARDS + """
                    SELECT logicalrelid::text AS table_id, shard_group, replace(nodename, ?, '') AS worker, 'app' AS database,
                           shard_name(logicalrelid, shardid, skip_qualify_public => false) AS relation
                    FROM shard JOIN pg_dist_placement USING (shardid) JOIN pg_dist_node USING (groupid)
                    WHERE noderole = 'primary' AND logicalrelid NOT IN (SELECT inhrelid FROM pg_inherits)
                    ORDER BY from_hash""", connections.hostSuffix()), Part.class);
        }
    }
}
