package dev.shardwright.operator.engine.expiry;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.shardwright.operator.engine.Failure;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** A delete's error, with only its SQLSTATE and the names of objects: the server's words may quote rows. */
public final class DeleteFailed extends RuntimeException {
    /** In an error's context, where the innermost comes first. */
    private static final Pattern FUNCTION = Pattern.compile("^(?:PL/\\w+|SQL) function (.*)", Pattern.MULTILINE);

    private final boolean byTrigger;

    private DeleteFailed(SQLException cause, boolean byTrigger) {
        super(cause);
        this.byTrigger = byTrigger;
    }

    public static DeleteFailed of(String table, SQLException error) {
        ServerErrorMessage server = error instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        if (server == null) {
            return new DeleteFailed(error, false);
        }
        String names = Stream.of(
                        server.getSchema(),
                        server.getTable(),
                        server.getColumn(),
                        server.getDatatype(),
                        server.getConstraint())
                .filter(Objects::nonNull)
                .collect(joining(", "));
        String message = "a delete from %s failed with SQLSTATE %s%s"
                .formatted(table, error.getSQLState(), names.isEmpty() ? "" : " (" + names + ")");
        return new DeleteFailed(new SQLException(message, error.getSQLState()), byTrigger(server, Failure.of(error)));
    }

    /** Whether one of the user's triggers refused, as opposed to a fence of ours, or a lock or a node that failed it. */
    public boolean byTrigger() {
        return byTrigger;
    }

    private static boolean byTrigger(ServerErrorMessage server, Failure failure) {
        Matcher function = FUNCTION.matcher(requireNonNullElse(server.getWhere(), ""));
        // A fence says read_only_sql_transaction, and loses its schema here if that is on the search_path.
        if (!function.find()
                || function.group(1).startsWith("shardwright.")
                || failure.sqlState().equals("25006")) {
            return false;
        }
        boolean ofTheNode = failure.passing() || Stream.of("53", "58", "XX").anyMatch(failure.sqlState()::startsWith);
        return !ofTheNode || "exec_stmt_raise".equals(server.getRoutine());
    }
}
