package dev.shardwright.operator.engine;

import java.util.Collection;
import java.util.Map;

/** Turns ordinary tables into distributed and reference tables. */
public interface Tables {

    /** The tables of these names, in any schema, and every table that a foreign key links to one of them. */
    Schema describe(Collection<String> names);

    /** The rules for the cluster as it is now, with as many workers as its spec asks for. */
    Rules rules(int workers);

    /** Whether the shards have changed since the coordinator last looked. Where DDL goes through it, they never do. */
    default boolean outdated() {
        return false;
    }

    /** Brings the coordinator up to date with the shards, or fails if something stays {@link #outdated()}. */
    default void catchUp() {}

    /** The files of the ConfigMap that tells clients where the shards are, if they need telling. */
    default Map<String, String> shardMap() {
        return Map.of();
    }

    /** The statement that gives a column one of our functions as its default. */
    static String setDefault(Schema.Table table, String column, String function) {
        return "ALTER TABLE %s ALTER %s SET DEFAULT shardwright.%s()"
                .formatted(table.id(), Sql.identifier(column), function);
    }

    /** Makes a column of a distributed table one of its {@link Schema.Table#idColumns()}, or fails. */
    void generateIds(Schema.Table table, String column);

    /**
     * Opens a connection for distributing.
     *
     * @param session the name under which the work shows in {@link Placement#runningSessions()}
     */
    Distributor distributor(String session);

    /** One connection, for as many batches as are due. */
    interface Distributor extends AutoCloseable {
        /** Distributes the batch in one transaction, unless its tables have grown to {@code byteLimit}. */
        void distribute(Batch batch, long byteLimit);

        @Override
        default void close() {}
    }
}
