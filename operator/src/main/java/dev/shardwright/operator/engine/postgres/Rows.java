package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Sql;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * One table's rows: copied with COPY, as text, which every type has and which holds no OID; and compared.
 *
 * @param columns those that are not generated, quoted and separated by commas
 * @param shardKey quoted, for a distributed table on a shard
 */
public record Rows(String table, String columns, @Nullable String shardKey) {
    /** The same for the same rows in any order, and in any shards. */
    record Checksum(long rows, BigInteger hashes) {
        Checksum plus(Checksum other) {
            return new Checksum(rows + other.rows, hashes.add(other.hashes));
        }
    }

    private static final int BUFFER = 1 << 16;
    private static final String COLUMNS = """
            SELECT oid::regclass::text AS table,
                   (SELECT coalesce(string_agg(quote_ident(attname), ', ' ORDER BY attnum), '') FROM pg_attribute
                    WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
                   (SELECT quote_ident(attname) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
                    WHERE conrelid = pg_class.oid AND conname = 'shardwright_shard') AS shard_key
            FROM pg_class WHERE\s""";

    /** @param condition on pg_class */
    static List<Rows> where(Handle handle, String condition, Object... arguments) {
        return Sql.rows(handle.select(COLUMNS + condition + " ORDER BY 1", arguments), Rows.class);
    }

    void copy(Handle source, Optional<String> filter, Handle target) {
        try {
            String rows = filter.map(test -> "(SELECT " + columns + " FROM ONLY " + table + " WHERE " + test + ")")
                    .orElseGet(this::withColumns);
            CopyOut out = copier(source).copyOut("COPY " + rows + " TO STDOUT");
            PGCopyOutputStream in = into(target);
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
                ins.add(into(target));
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

    /** format() uses a type's own output, never a cast of the application's. */
    Checksum checksum(Handle handle) {
        String both = Sql.verbatimValue(
                handle,
                "SELECT count(*) || ' ' || coalesce(sum(hashtextextended(format('%%s', ROW(%s)) COLLATE \"C\", 0)), 0) FROM ONLY %s"
                        .formatted(columns, table));
        int gap = both.indexOf(' ');
        return new Checksum(Long.parseLong(both.substring(0, gap)), new BigInteger(both.substring(gap + 1)));
    }

    private PGCopyOutputStream into(Handle target) throws SQLException {
        return new PGCopyOutputStream(copier(target).copyIn("COPY " + withColumns() + " FROM STDIN"), BUFFER);
    }

    private String withColumns() {
        return columns.isEmpty() ? table : table + " (" + columns + ")";
    }

    private static CopyManager copier(Handle handle) throws SQLException {
        return handle.getConnection().unwrap(PGConnection.class).getCopyAPI();
    }
}
