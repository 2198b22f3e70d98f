package dev.shardwright.operator.engine;

import org.jdbi.v3.core.Handle;

/**
 * Whether a node can take more work.
 *
 * @param usedBytes its databases and its WAL
 * @param standbyLagBytes how much WAL its slowest standby has yet to replay
 * @param waitingWrites the application's statements that have waited long for a lock or for WAL
 */
public record Vitals(long usedBytes, long standbyLagBytes, int waitingWrites) {

    public static Vitals of(Connections connections, String node) {
        try (Handle handle = connections.brief(node, Connections.MAINTENANCE_DATABASE)) {
            return Sql.rows(handle.select("""
                    SELECT (SELECT sum(pg_database_size(oid)) FROM pg_database) + (SELECT sum(size) FROM pg_ls_waldir()) AS used_bytes,
                           (SELECT coalesce(max(pg_current_wal_lsn() - coalesce(replay_lsn, flush_lsn)), 0)
                            FROM pg_stat_replication JOIN pg_stat_activity USING (pid) WHERE datid IS NULL) AS standby_lag_bytes,
                           (SELECT count(*) FROM pg_stat_activity
                            WHERE usename = 'app' AND query_start < now() - interval '250ms'
                              AND (wait_event_type = 'Lock' OR wait_event IN ('WALWrite', 'WalSync', 'SyncRep'))) AS waiting_writes"""), Vitals.class).getFirst();
        }
    }
}
