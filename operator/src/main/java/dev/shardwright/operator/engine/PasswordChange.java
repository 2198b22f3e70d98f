package dev.shardwright.operator.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * The application's new password, set on the workers but not yet committed. A role has only one, so an engine makes
 * new logins wait while the workers and those who log in to them change over.
 */
public final class PasswordChange implements AutoCloseable {
    /** Opens a transaction that holds nobody up for long, even if the operator hangs. */
    public static final String BEGIN =
            "BEGIN; SET LOCAL lock_timeout = '1s'; SET LOCAL idle_in_transaction_session_timeout = '10s';";

    private static final String SESSION = "shardwright passwords";

    private final Connections connections;
    private final List<Handle> workers = new ArrayList<>();

    public PasswordChange(Connections connections) {
        this.connections = connections;
    }

    /** Outside the application's database, where Citus would pass the change on by itself. */
    public static void set(Connections connections, String node, String... roles) {
        try (Handle handle = connections.asSuperuser(node, Connections.MAINTENANCE_DATABASE)) {
            List.of(roles).forEach(role -> connections.setPassword(handle, role));
        }
    }

    public void prepare(Collection<String> names) {
        names.forEach(name -> workers.add(connections.asSuperuser(name, Connections.MAINTENANCE_DATABASE, SESSION)));
        Parallel.forEach(workers, worker -> {
            Sql.verbatim(worker, BEGIN);
            connections.setPassword(worker, Connections.APPLICATION);
        });
    }

    /** Until the commit, a login waits before it is asked for its password. */
    public void holdLogins() {
        Parallel.forEach(workers, worker -> Sql.verbatim(worker, "LOCK TABLE pg_authid"));
    }

    /** First gives the logins and the reloads that are under way a moment to end. */
    public void commit() {
        Waiting.sleep(Duration.ofMillis(400));
        Parallel.forEach(workers, worker -> Sql.verbatim(worker, "COMMIT"));
    }

    @Override
    public void close() {
        workers.forEach(Handle::close);
    }
}
