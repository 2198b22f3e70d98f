package dev.shardwright.e2e;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import java.util.List;
import java.util.Set;

/** The few things that a test has to ask of an engine's insides. All else goes through resources and plain SQL. */
interface EngineProbe {
    EngineName ENGINE = EngineName.valueOf(System.getProperty("e2e.engine", "Postgres"));

    /** The databases to which an application sends the statements for these keys. */
    List<String> databasesFor(String table, List<Long> keys);

    /** Runs DDL for a distributed table, and returns once the operator can know of it. */
    void migrate(String table, String ddl);

    /** Drops tables of any kind, those that others refer to last. */
    void drop(String... tables);

    void dropSchema(String schema);

    Set<String> registeredWorkers();

    /** The worker of each of a table's shards, in the order of the shards. */
    List<String> placements(String table);

    String workerOf(String table, Object key);

    /** Where a shard group comes in {@link #placements}. */
    int positionOf(String shardGroup);

    boolean colocated(String table, String other);

    /** Moves a table's shard behind the operator's back. */
    void moveByHand(String table, int shard, String target);

    void distributeByHand(String table, String key, int shards);

    /** The rows that a distribution left behind on the coordinator, in bytes. */
    long hiddenBytes(String table);

    long referenceRowsOn(String worker, String table);

    /** Slots, subscriptions, publications, prepared transactions and shards that no placement accounts for. */
    List<String> leftovers();
}
