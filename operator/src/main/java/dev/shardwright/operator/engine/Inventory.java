package dev.shardwright.operator.engine;

import java.util.List;

/** Lists the shards of all distributed tables, in one query however many there are. */
public interface Inventory {
    /**
     * One shard of one table.
     *
     * @param tableId the table's {@link Schema.Table#id()}
     * @param relation its quoted name in that database
     */
    record Part(String tableId, String shardGroup, String worker, String database, String relation) {}

    /** Each table's are in the order of their keys. */
    List<Part> parts();
}
