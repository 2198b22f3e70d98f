package dev.shardwright.operator.engine;

import java.util.List;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Where an engine's shards note their changes for global indexes, and how entries find their shards. */
public interface Outboxes {
    /** One table shardwright.outbox. */
    record Outbox(String node, String entrance) {}

    /** All that can have a note about the tables of these {@linkplain Schema.Table#colocation() colocations}. */
    List<Outbox> of(Handle catalog, Set<Long> colocations);

    /** For {@link Sql#transact}. */
    Handle open(Outbox outbox);

    /** The {@linkplain Access#enter entrance} for each of a colocation's keys, which are given as text. */
    List<String> entrances(Handle catalog, long colocation, String keyType, List<String> keys);

    /** Whether rows can change in a session that replicates, other than on their way to a copy. */
    boolean replicationCascades();

    /**
     * Runs the DDL for triggers that a query builds, wherever the colocation's migrations run. No event trigger sees it.
     *
     * @throws Busy while shards are moving
     */
    void alter(long colocation, String query, Object... arguments);
}
