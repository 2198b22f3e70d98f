package dev.shardwright.operator.engine.expiry;

import static java.util.stream.Collectors.joining;

import dev.shardwright.operator.engine.Access;
import dev.shardwright.operator.engine.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** Deletes the rows that a {@link Scan} found, as the application would, so that a move's fence holds for it too. */
public final class Deleter implements AutoCloseable {
    /**
     * Unlike {@link Sql#transact}, this leaves search_path alone, since the application's triggers rely on it. We give up
     * a lock before deadlock_timeout, so a deadlock costs our transaction and not the application's.
     */
    private static final List<String> BEGIN = List.of(
            "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE",
            "SET LOCAL citus.propagate_set_commands = local",
            "SET LOCAL lock_timeout = '300ms'",
            "SET LOCAL statement_timeout = '30s'",
            "SET LOCAL row_security = off",
            "SET LOCAL jit = off");

    private static final String UNCONFIRMED = "SWR01";
    /**
     * Comes after the DELETE, whose locks keep foreign keys, triggers and rules as they are until the commit. The server
     * decides, so that it holds no lock while it waits for us.
     */
    private static final String GUARD = """
            WITH RECURSIVE given AS (SELECT CAST(? AS text)::regclass AS root), %s
            SELECT set_config('shardwright.unconfirmed', EXISTS (SELECT FROM effect WHERE phrase <> ALL (CAST(? AS text[])))::text, true);
            DO $$BEGIN IF current_setting('shardwright.unconfirmed')::boolean THEN RAISE SQLSTATE '%s'; END IF; END$$""".formatted(Partitions.EFFECTS, UNCONFIRMED);

    /** A delete was rolled back, because it set off something that was not confirmed. */
    public static final class Unconfirmed extends RuntimeException {
        Unconfirmed() {
            super("the table has a new cascade, trigger or rule", null, false, false);
        }
    }

    private final Access access;
    private final TimeColumn column;
    private final Access.Piece piece;
    private @Nullable Handle session;

    public Deleter(Access access, TimeColumn column, Access.Piece piece) {
        this.access = access;
        this.column = column;
        this.piece = piece;
    }

    /**
     * One transaction, in one round trip. The age is tested again, because a ctid may be another row's by now.
     * The times tell apart the partitions, whose ctids are alike.
     *
     * @param confirmed the {@link Shape#cascades()} that it may set off
     * @return how many rows went
     * @throws Unconfirmed if the table has others by now
     * @throws DeleteFailed if the database refuses
     */
    public int delete(List<Scan.Row> rows, LocalDateTime limit, List<String> confirmed) {
        if (session == null) {
            session = access.enter(piece.entrance());
        }
        String statements =
                "%s; DELETE FROM %s WHERE %s = ANY (?) AND ctid = ANY (?) AND %s = ANY (?) AND %4$s OPERATOR(pg_catalog.<) ?; %5$s; COMMIT"
                        .formatted(
                                String.join("; ", BEGIN),
                                column.table(),
                                Sql.identifier(column.shardKey()),
                                column.quoted(),
                                GUARD);
        try (PreparedStatement statement = session.getConnection().prepareStatement(statements)) {
            // A generic plan would know neither the shard nor the partitions.
            statement.unwrap(PGStatement.class).setPrepareThreshold(0);
            statement.setObject(1, array(rows.stream().map(Scan.Row::key)), Types.OTHER);
            statement.setObject(2, array(rows.stream().map(Scan.Row::ctid)), Types.OTHER);
            statement.setObject(3, array(rows.stream().map(Scan.Row::time)), Types.OTHER);
            statement.setObject(4, column.text(limit), Types.OTHER);
            statement.setString(5, column.table());
            statement.setObject(6, array(confirmed.stream()), Types.OTHER);
            statement.execute();
            for (int n = 0; n < BEGIN.size(); n++) {
                statement.getMoreResults();
            }
            return statement.getUpdateCount();
        } catch (SQLException e) {
            RuntimeException failure =
                    UNCONFIRMED.equals(e.getSQLState()) ? new Unconfirmed() : DeleteFailed.of(column.table(), e);
            try {
                Sql.verbatim(session, "ROLLBACK");
            } catch (RuntimeException broken) {
                failure.addSuppressed(broken);
            }
            throw failure;
        }
    }

    private static String array(Stream<String> values) {
        return values.distinct()
                .map(value -> '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(joining(",", "{", "}"));
    }

    @Override
    public void close() {
        if (session != null) {
            session.close();
        }
    }
}
