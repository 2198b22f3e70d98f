package dev.shardwright.operator.engine.citus;

import dev.shardwright.operator.engine.Access;
import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Shards;
import dev.shardwright.operator.engine.Sql;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** A shard is a table of its own on a worker, and is written through the coordinator. */
record CitusAccess(Connections connections) implements Access {
    @Override
    public List<Piece> pieces(String table) {
        try (Handle handle = connections.brief()) {
            CitusShards.distrustStatistics(handle);
            return Sql.rows(
                    handle.select("WITH " + CitusShards.WITH_SHARDS + """
                    SELECT shard_group, replace(nodename, ?, '') AS worker, 'app' AS database, 'app' AS entrance,
                           shard_name(logicalrelid, shardid, skip_qualify_public => false) AS relation
                    FROM shard JOIN pg_dist_placement USING (shardid) JOIN pg_dist_node USING (groupid)
                    WHERE logicalrelid = to_regclass(?) AND noderole = 'primary' ORDER BY from_hash""", connections.hostSuffix(), table),
                    Piece.class);
        }
    }

    /** A move locks its shards' ids, in Citus's advisory class 16. A split locks the whole table. */
    @Override
    public boolean settled(String table, Piece piece) {
        long shard =
                Long.parseLong(piece.shardGroup().substring(piece.shardGroup().lastIndexOf('/') + 1));
        try (Handle handle = connections.brief()) {
            return Sql.value(
                    handle, boolean.class, """
                    SELECT EXISTS (
                        SELECT FROM pg_dist_placement JOIN pg_dist_node USING (groupid)
                        WHERE shardid = ? AND nodename = ? AND NOT EXISTS (
                            SELECT FROM pg_locks
                            WHERE locktype = 'advisory' AND objsubid = 16 AND objid::bigint = shardid
                               OR relation = to_regclass(?) AND mode = 'ShareUpdateExclusiveLock'
                                  AND pid IN (SELECT pid FROM pg_stat_activity WHERE starts_with(application_name, ?))))""", shard, connections.host(piece.worker()), table, Shards.STEP_SESSION);
        }
    }

    @Override
    public Handle enter(String entrance) {
        Handle handle = connections.asApplication("shardwright");
        // Citus keeps one connection to each worker, and would log in anew for any others in every transaction.
        handle.execute("SET citus.max_adaptive_executor_pool_size = 1");
        return handle;
    }

    @Override
    public void migrate(String table, String ddl) {
        try (Handle handle = connections.asApplication("shardwright")) {
            alter(handle, ddl);
        }
    }

    /** DDL that queues for a lock holds up the application, and a move keeps its locks to its end. */
    void alter(Handle handle, String ddl) {
        if (!new CitusShards(connections).placement().runningSessions().isEmpty()) {
            throw new Busy("shards are moving");
        }
        handle.useTransaction(transaction -> Sql.oneByOne(
                transaction, "SET LOCAL citus.propagate_set_commands = local; SET LOCAL lock_timeout = '1s';" + ddl));
    }
}
