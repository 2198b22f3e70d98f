package dev.shardwright.router;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** One attempt at a transaction, and what its failure says about trying again. */
final class Transaction {
    private static final String UNKNOWN_OUTCOME = "08007";

    private Transaction() {}

    /** Closes the connection, which rolls back whatever is open. */
    static <T extends @Nullable Object> T run(Connection connection, Router.Work<T> work) throws SQLException {
        try {
            return commit(connection, work);
        } finally {
            try {
                connection.close();
            } catch (SQLException e) {
                // It must not pass for the failure of a transaction that has committed.
                System.getLogger(Router.class.getName())
                        .log(System.Logger.Level.DEBUG, "Could not return a connection", e);
            }
        }
    }

    private static <T extends @Nullable Object> T commit(Connection connection, Router.Work<T> work)
            throws SQLException {
        connection.setAutoCommit(false);
        T result = work.run(withoutCommit(connection));
        if (connection.unwrap(BaseConnection.class).getTransactionState() == TransactionState.FAILED) {
            // The server would answer COMMIT by rolling back, and the driver would call that success.
            throw new SQLException(
                    "a statement failed and its exception was swallowed, so nothing was committed", "25P02");
        }
        try {
            connection.commit();
        } catch (SQLException e) {
            throw cutOff(e)
                    ? new SQLException(
                            "the connection broke during COMMIT, so the transaction may or may not have committed",
                            UNKNOWN_OUTCOME,
                            e)
                    : e;
        }
        return result;
    }

    /** Whether the shard could not be reached, or turned the transaction away before it could commit. */
    static boolean neverCommitted(SQLException e) {
        return e instanceof SQLTransientConnectionException
                || (cutOff(e) && !UNKNOWN_OUTCOME.equals(e.getSQLState()))
                || turnedAway(e);
    }

    /** The pooler passes on what its own login is told by a database that is fenced, or gone. */
    private static boolean turnedAway(SQLException e) {
        ServerErrorMessage server = e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        return server != null
                && "FATAL".equals(server.getSeverity())
                && Set.of("42501", "3D000", "55000").contains(String.valueOf(server.getSQLState()));
    }

    /** Whether the shard says that a row belongs elsewhere. */
    static boolean misrouted(SQLException e) {
        for (Throwable cause : e) {
            ServerErrorMessage server =
                    cause instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
            if (server != null && "shardwright_shard".equals(server.getConstraint())) {
                return true;
            }
        }
        return false;
    }

    private static boolean cutOff(SQLException e) {
        String state = String.valueOf(e.getSQLState());
        return state.startsWith("08") || state.startsWith("57P");
    }

    /** Work that had committed a part of itself could not safely run again. */
    private static Connection withoutCommit(Connection connection) {
        return (Connection) Proxy.newProxyInstance(
                Transaction.class.getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                    if (Set.of("commit", "setAutoCommit", "close").contains(method.getName())) {
                        throw new IllegalStateException(
                                "the router ends this transaction: do not call " + method.getName());
                    }
                    if (Set.of("setTransactionIsolation", "setSchema").contains(method.getName())) {
                        throw new IllegalStateException(
                                method.getName()
                                        + " would outlast the transaction, in a session that others share: use SET TRANSACTION or SET LOCAL");
                    }
                    try {
                        return method.invoke(connection, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
