package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Sql;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * One table's rows: copied with COPY, and compared. Where a type allows, neither goes by way of text, which every type
 * has and which holds no OID, but which takes most of the time.
 *
 * @param columns those that are not generated, quoted and separated by commas
 * @param hashed the same, each as a value whose hash tells all of its different values apart
 * @param plain whether all have types whose binary form is the same in every database
 * @param shardKey quoted, for a distributed table on a shard
 */
public record Rows(
        String table,
        String columns,
        String hashed,
        boolean plain,
        @Nullable String shardKey) {
    /** The same for the same rows in any order, and in any shards. */
    record Checksum(long rows, BigInteger hashes) {
        Checksum plus(Checksum other) {
            return new Checksum(rows + other.rows, hashes.add(other.hashes));
        }
    }

    private static final int BUFFER = 1 << 16;
    private static final String COLUMNS = """
            SELECT oid::regclass::text AS table, columns, hashed, plain,
                   (SELECT quote_ident(attname) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
                    WHERE conrelid = pg_class.oid AND conname = 'shardwright_shard') AS shard_key
            FROM pg_class, LATERAL (
                SELECT coalesce(string_agg(quote_ident(attname), ', ' ORDER BY attnum), '') AS columns,
                       coalesce(string_agg(format(
                           CASE WHEN atttypid = ANY ('{text,varchar}'::regtype[]) THEN '%I COLLATE "C"'
                                WHEN atttypid = ANY ('{bool,int2,int4,int8,uuid,bytea,date,timestamp,timestamptz}'::regtype[]) THEN '%I'
                                ELSE 'format(''%%s'', ROW(%I)) COLLATE "C"' END, attname), ', ' ORDER BY attnum), '') AS hashed,
                       coalesce(bool_and(atttypid = ANY (
                           '{text,varchar,bool,int2,int4,int8,uuid,bytea,date,timestamp,timestamptz,numeric,float4,float8,json,jsonb}'::regtype[])), false) AS plain
                FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') attributes
            WHERE\s""";

    /** @param condition on pg_class */
    static List<Rows> where(Handle handle, String condition, Object... arguments) {
        return Sql.rows(handle.select(COLUMNS + condition + " ORDER BY 1", arguments), Rows.class);
    }

    /** Creates a slot, and has the reader see all that comes before its first change. Returns that position. */
    static String openSlot(Handle replication, String slot, Handle reader) {
        Map<String, Object> created = replication
                .select("CREATE_REPLICATION_SLOT " + slot + " LOGICAL pgoutput (SNAPSHOT 'export')")
                .mapToMap()
                .one();
        Sql.verbatim(
                reader,
                "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + created.get("snapshot_name")
                        + "'; SET row_security = off");
        return String.valueOf(created.get("consistent_point"));
    }

    /** The target's transaction has made the application's tables, so their rows need no second write to be frozen. */
    void copy(Handle source, Optional<String> filter, Handle target) {
        copy(source, filter, target, this);
    }

    /** Into another table, whose columns may have other types. */
    void copyAsText(Handle source, Handle target, String other) {
        copy(source, Optional.empty(), target, new Rows(other, columns, hashed, false, shardKey));
    }

    private void copy(Handle source, Optional<String> filter, Handle target, Rows to) {
        try {
            String format = to.plain ? "FORMAT binary" : "FORMAT text";
            String rows = filter.map(test -> "(SELECT " + columns + " FROM ONLY " + table + " WHERE " + test + ")")
                    .orElseGet(this::withColumns);
            CopyOut out = copier(source).copyOut("COPY " + rows + " TO STDOUT (" + format + ")");
            PGCopyOutputStream in = to.into(target, "FREEZE " + !table.startsWith("shardwright.") + ", " + format);
            for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
                in.write(row);
            }
            in.endCopy();
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Deals the rows out to some neighbouring shards, in one scan.
     *
     * @param position the SQL for a row's shard, which is NULL if none takes it
     * @param first the position of the first target
     */
    void deal(Handle source, String position, int first, List<Handle> targets) {
        try {
            CopyOut out = copier(source)
                    .copyOut(
                            "COPY (SELECT %1$s - %2$d, %3$s FROM %4$s WHERE coalesce(%1$s, %2$d) BETWEEN %2$d AND %5$d) TO STDOUT"
                                    .formatted(position, first, columns, table, first + targets.size() - 1));
            var ins = new ArrayList<PGCopyOutputStream>();
            for (Handle target : targets) {
                ins.add(into(target, "FORMAT text"));
            }
            for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
                if (row[0] == '\\') {
                    throw new IllegalStateException(
                            table + " has a row whose shard key is NULL, or outside every shard's bounds");
                }
                int shard = 0;
                int at = 0;
                while (row[at] != '\t') {
                    shard = shard * 10 + row[at++] - '0';
                }
                ins.get(shard).write(row, at + 1, row.length - at - 1);
            }
            for (PGCopyOutputStream in : ins) {
                in.endCopy();
            }
        } catch (SQLException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * format() uses a type's own output, never a cast of the application's. A record's hash is hashed again, because it is
     * linear, and a sum of those would miss values that have changed rows.
     */
    Checksum checksum(Handle handle) {
        String both = Sql.verbatimValue(
                handle,
                "SELECT count(*) || ' ' || coalesce(sum(hashtextextended(hash_record_extended(ROW(%s), 0)::text COLLATE \"C\", 0)), 0) FROM ONLY %s"
                        .formatted(hashed, table));
        int gap = both.indexOf(' ');
        return new Checksum(Long.parseLong(both.substring(0, gap)), new BigInteger(both.substring(gap + 1)));
    }

    private PGCopyOutputStream into(Handle target, String options) throws SQLException {
        return new PGCopyOutputStream(
                copier(target).copyIn("COPY " + withColumns() + " FROM STDIN (" + options + ")"), BUFFER);
    }

    private String withColumns() {
        return columns.isEmpty() ? table : table + " (" + columns + ")";
    }

    private static CopyManager copier(Handle handle) throws SQLException {
        return handle.getConnection().unwrap(PGConnection.class).getCopyAPI();
    }
}
