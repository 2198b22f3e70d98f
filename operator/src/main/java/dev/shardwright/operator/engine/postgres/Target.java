package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/**
 * What a move does to a database that it fills. No route leads here before the commit point.
 *
 * @param handle from {@link ShardDatabases#administer}. It lasts the whole move, so a restart or a failover, which
 *     could lose what was seen here, fails the move
 * @param deferred the statements that wait for {@link #takeOver}
 */
record Target(Move move, Shard shard, Handle handle, int lane, List<String> deferred) {
    /** How long a subscription may go without a worker. */
    private static final Duration LAUNCH = Duration.ofSeconds(20);

    /** Starts to apply what has changed since the copy. */
    void subscribe(Connections connections, boolean toReferences) {
        // Replication refuses to write where row security could stop it.
        for (String alter : Sql.strings(
                handle, "SELECT 'ALTER TABLE ONLY ' || oid::regclass FROM pg_class WHERE relforcerowsecurity")) {
            Sql.verbatim(handle, alter + " NO FORCE ROW LEVEL SECURITY");
            deferred.add(alter + " FORCE ROW LEVEL SECURITY");
        }
        ShardDatabases.guard(handle);
        for (Move.Feed feed : move.feedsOf(shard)) {
            Sql.generated(
                    handle,
                    "SELECT format('CREATE SUBSCRIPTION %1$I CONNECTION %L PUBLICATION %1$I WITH (create_slot = false, copy_data = false, disable_on_error)', ?, ?)",
                    feed.name(),
                    connections.peerAddress(feed.from().worker(), feed.from().database()));
        }
        if (toReferences) {
            // Until the cutover, the reference tables come from the source like all others.
            ReferenceCopies.subscribe(
                    connections, handle, shard, "create_slot = false, copy_data = false, enabled = false");
        }
    }

    /** Returns when all of its subscriptions were last seen with a worker. */
    Instant requireWorkers(Instant lastSeen) {
        String all =
                "SELECT bool_and(%s) FROM pg_subscription JOIN pg_stat_subscription USING (subname) WHERE subname = ANY (?)";
        Object names =
                Sql.array(move.feedsOf(shard).stream().map(Move.Feed::name).toList());
        if (!Sql.value(handle, boolean.class, all.formatted("subenabled"), names)) {
            throw new IllegalStateException(
                    "the copy could not apply a change: see kubectl logs service/" + shard.worker());
        }
        if (Sql.value(handle, boolean.class, all.formatted("pid IS NOT NULL"), names)) {
            return Instant.now();
        }
        if (Instant.now().isAfter(lastSeen.plus(LAUNCH))) {
            throw new IllegalStateException("no replication worker starts on " + shard.worker()
                    + ": see max_logical_replication_workers and max_worker_processes there, and max_wal_senders on "
                    + move.template().worker());
        }
        return lastSeen;
    }

    boolean has(List<UUID> markers) {
        return Sql.value(
                        handle,
                        int.class,
                        "SELECT count(*) FROM shardwright.marker WHERE id = ANY (?::uuid[])",
                        Sql.array(markers.stream().map(UUID::toString).toList()))
                == markers.size();
    }

    /**
     * Replication commits asynchronously; this commit does not, and so makes the whole copy durable.
     *
     * @param state the statements that bring from the fenced sources what replication does not carry
     */
    void takeOver(List<String> state, int lanes) {
        var statements = new ArrayList<>(state);
        statements.addAll(deferred);
        // A source that stays goes on changing.
        move.feedsOf(shard).forEach(feed -> statements.add("ALTER SUBSCRIPTION " + feed.name() + " DISABLE"));
        statements.addAll(List.of(
                "SELECT shardwright.take_lane(" + lane + ", " + lanes + ")",
                "SELECT shardwright.enforce_references()",
                "DELETE FROM shardwright.marker"));
        Sql.verbatim(handle, "BEGIN;" + String.join(";\n", statements) + "; COMMIT");
    }
}
