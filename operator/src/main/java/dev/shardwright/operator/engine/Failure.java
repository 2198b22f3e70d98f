package dev.shardwright.operator.engine;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * An exception, as much of it as may be shown in a status.
 *
 * @param sqlState empty unless the database or its driver failed
 */
public record Failure(String message, String sqlState) {
    /** Our own state, for a worker that holds rows which its cluster knows nothing of. */
    static final String UNKNOWN_ROWS = "SW001";

    private static final int MAX_LENGTH = 900;

    public static Failure of(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof SQLException sql) {
                return new Failure(oneLine(describe(sql)), requireNonNullElse(sql.getSQLState(), ""));
            }
        }
        return new Failure(oneLine(requireNonNullElse(thrown.getMessage(), thrown.toString())), "");
    }

    /** Whether a node was away, full or not yet promoted, or a lock was taken, so that the same work may well succeed later. */
    public boolean passing() {
        return Stream.of("08", "25006", "40", "53300", "55P03", "57").anyMatch(sqlState::startsWith);
    }

    public boolean unknownRows() {
        return sqlState.equals(UNKNOWN_ROWS);
    }

    public boolean wrongPassword() {
        return sqlState.equals("28P01");
    }

    public boolean missingDatabase() {
        return sqlState.equals("3D000");
    }

    private static String describe(SQLException sql) {
        ServerErrorMessage server = sql instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        if (server == null) {
            return String.valueOf(sql.getMessage());
        }
        // The details of data errors and constraint violations quote the application's rows.
        boolean quotesRows = Stream.of("22", "23").anyMatch(String.valueOf(server.getSQLState())::startsWith);
        return Stream.of(server.getMessage(), quotesRows ? null : server.getDetail(), server.getHint())
                .filter(Objects::nonNull)
                .collect(joining(". "))
                .replace(".. ", ". ");
    }

    private static String oneLine(String text) {
        String line = text.strip().replaceAll("\\s+", " ").replaceFirst("\\.$", "");
        return line.length() <= MAX_LENGTH ? line : line.substring(0, MAX_LENGTH) + "...";
    }
}
