package dev.shardwright.operator.engine;

import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.JdbiException;

/** What abandoning workers takes on any engine. */
public final class LostWorkers {
    /** Recorded in place of a system identifier. A worker that returns then has other data, and never serves again. */
    public static final String GIVEN_UP = "none, as it was abandoned";

    private LostWorkers() {}

    /** The point of no return, before anything else changes. It fails if a worker answers with its data. */
    public static void giveUp(Connections connections, Handle catalog, List<String> workers) {
        for (String worker : workers) {
            try (Handle handle = connections.probe(worker)) {
                String systemId =
                        Sql.value(handle, String.class, "SELECT system_identifier::text FROM pg_control_system()");
                if (Sql.strings(catalog, "SELECT system_id FROM shardwright.worker WHERE name = ?", worker)
                        .contains(systemId)) {
                    throw new Busy(worker + " answers, and has its data, so it is not abandoned");
                }
            } catch (JdbiException e) {
                // A server that turns us away, being full for example, is not down.
                if (!Failure.of(e).sqlState().startsWith("08")) {
                    throw e;
                }
            }
        }
        catalog.execute(
                "UPDATE shardwright.worker SET system_id = ? WHERE name = ANY (?)", GIVEN_UP, Sql.array(workers));
    }

    /** In the transaction that commits the empty shards. Entries and notes are lost too, so no index is read until refilled. */
    public static void refillIndexes(Handle catalog) {
        catalog.execute("""
                UPDATE shardwright.global_index SET state = 'Filling', fill = NULL, stale = true WHERE state IN ('Filling', 'Live')""");
    }
}
