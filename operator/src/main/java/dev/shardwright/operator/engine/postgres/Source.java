package dev.shardwright.operator.engine.postgres;

import static java.util.stream.Collectors.joining;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Sql;
import dev.shardwright.operator.engine.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/**
 * What a move does to a database that it leaves. The shard's own row names the move that has it, and every change
 * checks that under a lock, so a deposed operator can do nothing here.
 *
 * @param handle from {@link ShardDatabases#administer}
 */
record Source(Move move, Shard shard, Handle handle) {
    /** TRUNCATE gives a table another file. */
    private static final String FILES =
            "(SELECT md5(string_agg(relfilenode::text, ' ' ORDER BY oid)) FROM pg_class WHERE oid >= 16384 AND relkind = 'r' AND relpersistence = 'p')";

    /** How many of its outbox's notes a cutover carries, while clients wait. */
    private static final int MOST_NOTES = 5000;

    private static final String UNMOVABLE = PostgresEngine.sql("unmovable");

    /** Waits for DDL that is under way, and refuses any more. */
    void freeze() {
        if (handle.execute("UPDATE shardwright.shard SET move = ? WHERE move IS NULL", move.id()) == 0) {
            throw new Busy("an earlier move of " + shard.name() + " has not been cleaned up yet");
        }
        handle.execute("SELECT set_config('shardwright.files', " + FILES + ", false)");
    }

    void requireMovable() {
        List<String> obstacles = Sql.strings(handle, UNMOVABLE);
        if (!obstacles.isEmpty()) {
            throw new IllegalStateException("the shard " + shard.name() + " stays, because a move cannot carry "
                    + obstacles.stream().limit(5).collect(joining("; ")));
        }
    }

    /** Behind the fence, for what the freeze does not keep out since it is no DDL. */
    void requireNothingUnseen() {
        if (Sql.value(handle, boolean.class, "SELECT EXISTS (SELECT FROM pg_largeobject_metadata)")) {
            requireMovable();
        }
        requireFewNotes();
        if (move.merges()
                && Sql.value(handle, boolean.class, "SELECT current_setting('shardwright.files') <> " + FILES)) {
            throw new IllegalStateException(
                    "a table of " + shard.name() + " was truncated, which on the copy took the other shards' rows too");
        }
    }

    void requireFewNotes() {
        if (Sql.value(handle, boolean.class, "SELECT EXISTS (SELECT FROM shardwright.outbox OFFSET ?)", MOST_NOTES)) {
            throw new Busy("its global indexes to catch up");
        }
    }

    /** Behind the fence: the statement that puts what is left in its outbox into another. */
    List<String> notes() {
        return Sql.strings(handle, """
                SELECT format('INSERT INTO shardwright.outbox SELECT * FROM json_populate_recordset(NULL::shardwright.outbox, %L)', json_agg(outbox))
                FROM shardwright.outbox HAVING count(*) > 0""");
    }

    SchemaDump.Restore dump(Connections connections) {
        try (var dump = new SchemaDump(connections, shard.worker(), shard.database(), handle, List.of())) {
            return dump.everything();
        }
    }

    /**
     * A published table with no replica identity would refuse the application's updates, so those get one for now. So
     * do all whose rows are filtered: an update that changes a row's shard arrives as an insert, and needs every value.
     */
    void publish(Cargo cargo, Handle catalog) {
        whileOurs(() -> {
            handle.execute("""
                    UPDATE shardwright.shard SET widened = (
                        SELECT coalesce(jsonb_object_agg(oid::regclass, CASE WHEN relreplident = 'd' THEN 'DEFAULT' ELSE coalesce(
                                   'USING INDEX ' || (SELECT quote_ident(relname) FROM pg_class i WHERE i.oid = pg_get_replica_identity_index(t.oid)), 'NOTHING') END), '{}')
                        FROM pg_class t
                        WHERE oid >= 16384 AND relkind = 'r' AND relpersistence = 'p' AND relreplident <> 'f'
                          AND (pg_get_replica_identity_index(oid) IS NULL
                               OR ? AND oid IN (SELECT conrelid FROM pg_constraint WHERE conname = 'shardwright_shard')))""", move.filters());
        });
        for (String table : widened().keySet()) {
            while (!setIdentity(table, "FULL")) {
                move.waitFor(catalog, "the transactions on " + table + " to end");
                Waiting.sleep(Duration.ofSeconds(1));
            }
        }
        whileOurs(() -> move.feedsOf(shard)
                .forEach(feed ->
                        Sql.verbatim(handle, "CREATE PUBLICATION " + feed.name() + " FOR " + cargo.publication(feed))));
    }

    void requireSlots() {
        List<String> slots = move.feedsOf(shard).stream().map(Move.Feed::name).toList();
        String kept = "SELECT count(*) FROM pg_replication_slots WHERE slot_name = ANY (?) AND wal_status <> 'lost'";
        if (Sql.value(handle, int.class, kept, Sql.array(slots)) < slots.size()) {
            throw new IllegalStateException(
                    "the copy fell further behind than max_slot_wal_keep_size on " + shard.worker());
        }
    }

    /** A marker, whose arrival on the target proves that all earlier commits have arrived. */
    UUID mark() {
        return Sql.value(handle, UUID.class, "INSERT INTO shardwright.marker DEFAULT VALUES RETURNING id");
    }

    /** A transaction that a pause would have to wait for too long. */
    Optional<String> longTransaction() {
        return Sql.strings(handle, """
                        SELECT format('the transaction of process %s on %s to end', pid, ?::text) FROM pg_stat_activity
                        WHERE datname = current_database() AND usename = 'app' AND xact_start < clock_timestamp() - interval '500ms'
                        ORDER BY xact_start""", shard.worker()).stream().findFirst();
    }

    /** Returns when nothing can change here any more, neither through the application nor through the reference tables. */
    void fence() {
        whileOurs(() -> setOpen(false));
        ShardDatabases.evict(handle);
        if (!Waiting.atMost(Duration.ofMillis(300), () -> ReferenceCopies.stopped(handle))) {
            throw new Busy("its subscription to the reference tables to stop");
        }
    }

    /** Before a source that stays is unfenced: see least_map. */
    void outdateMaps(long version) {
        ifOurs(() -> handle.execute("UPDATE shardwright.shard SET least_map = greatest(least_map, ?)", version));
    }

    /** Only for a move that can no longer commit. */
    void unfence() {
        ifOurs(() -> setOpen(true));
    }

    /** Only for a move that can no longer commit. Apart from {@link #unfence()}, since it may have to wait for locks. */
    void thaw() {
        unpublish();
        widened().forEach((table, identity) -> {
            if (!setIdentity(table, identity)) {
                throw new Busy("a long transaction on " + table + " keeps " + shard.name() + " from taking DDL again");
            }
        });
        ifOurs(() -> Sql.verbatim(
                handle, "UPDATE shardwright.shard SET move = NULL, widened = '{}'; DELETE FROM shardwright.marker"));
    }

    /** An update fails if a publication goes while it looks that up. So the tables leave first, and such updates end. */
    private void unpublish() {
        Object names =
                Sql.array(move.feedsOf(shard).stream().map(Move.Feed::name).toList());
        String each = "SELECT format(?, pubname) FROM pg_publication WHERE pubname = ANY (?)";
        ifOurs(() -> Sql.generated(handle, each, "ALTER PUBLICATION %I SET TABLE shardwright.marker", names));
        String now = Sql.value(handle, String.class, "SELECT clock_timestamp()::text");
        Waiting.atMost(Duration.ofSeconds(2), () -> Sql.value(handle, boolean.class, """
                SELECT NOT EXISTS (SELECT FROM pg_stat_activity
                                   WHERE datname = current_database() AND usename = 'app' AND xact_start < ?::timestamptz)""", now));
        ifOurs(() -> Sql.generated(handle, each, "DROP PUBLICATION %I", names));
    }

    private Map<String, String> widened() {
        return Sql.pairs(
                handle.select(
                        "SELECT key, value FROM shardwright.shard, jsonb_each_text(widened) WHERE move = ?", move.id()),
                String.class);
    }

    /** Whether it got the lock, which clients queue behind. One table at a time, so that it deadlocks with none of them. */
    private boolean setIdentity(String table, String identity) {
        try {
            ifOurs(() -> Sql.verbatim(
                    handle,
                    "SET LOCAL lock_timeout = 300; ALTER TABLE ONLY " + table + " REPLICA IDENTITY " + identity));
            return true;
        } catch (JdbiException e) {
            if (Failure.of(e).sqlState().equals("55P03")) {
                return false;
            }
            throw e;
        }
    }

    private void setOpen(boolean open) {
        handle.execute((open ? "GRANT CONNECT ON DATABASE %s TO app" : "REVOKE CONNECT ON DATABASE %s FROM app, PUBLIC")
                .formatted(shard.database()));
        if (ReferenceCopies.subscribed(handle)) {
            handle.execute("ALTER SUBSCRIPTION shardwright_references " + (open ? "ENABLE" : "DISABLE"));
        }
    }

    private void whileOurs(Runnable change) {
        if (!ifOurs(change)) {
            throw new Busy("the move was given up");
        }
    }

    private boolean ifOurs(Runnable change) {
        return handle.inTransaction(transaction -> {
            boolean ours = !Sql.strings(
                            transaction, "SELECT name FROM shardwright.shard WHERE move = ? FOR UPDATE", move.id())
                    .isEmpty();
            if (ours) {
                change.run();
            }
            return ours;
        });
    }
}
