package dev.shardwright.operator.engine.citus;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.shardwright.operator.engine.Connections;
import dev.shardwright.operator.engine.LostWorkers;
import dev.shardwright.operator.engine.Sql;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * Abandons lost workers. Citus can neither disable nor remove a node that has a shard's only copy, nor move one that it
 * cannot read, so this makes the shards itself and edits their placements.
 */
record CitusLoss(Connections connections, Handle catalog, List<String> workers) {
    private static final String EMPTY_SHARDS = Sql.resource(CitusLoss.class, "empty-shards.sql");
    private static final String GROUPS = "(SELECT groupid FROM pg_dist_node WHERE nodename = ANY (?))";
    private static final String PLACE = """
            UPDATE pg_dist_placement SET groupid = node.groupid
            FROM unnest(?::bigint[], ?::text[]) AS made (shard, host) JOIN pg_dist_node node ON nodename = host WHERE shardid = shard""";

    /** A shard, with the name of its table on a worker. */
    public record Lost(String id, String name, String shardGroup) {}

    void abandon(Map<String, String> homes) {
        Object hosts = Sql.array(workers.stream().map(connections::host).toList());
        catalog.execute("SELECT pg_advisory_lock(" + CitusMembership.NODES_LOCK + ")");
        LostWorkers.giveUp(connections, catalog, workers);
        // A move that was cut off has left orders to drop shards of the very names that are about to be made.
        catalog.execute("DELETE FROM pg_dist_cleanup WHERE node_group_id IN " + GROUPS, hosts);
        new CitusShards(connections).cleanUp();

        CitusShards.distrustStatistics(catalog);
        List<Lost> lost = Sql.rows(catalog.select("WITH " + CitusShards.WITH_SHARDS + """
                SELECT shardid::text AS id, shard_name(logicalrelid, shardid, skip_qualify_public => false) AS name, shard_group
                FROM shard JOIN pg_dist_placement USING (shardid) WHERE groupid IN\s""" + GROUPS, hosts), Lost.class);
        Object ids = Sql.array(lost.stream().map(Lost::id).toList());
        Object targets = Sql.array(lost.stream()
                .map(shard -> connections.host(requireNonNull(homes.get(shard.shardGroup()))))
                .toList());
        for (String survivor : CitusMembership.activeWorkers(catalog, connections)) {
            if (!workers.contains(survivor)) {
                create(survivor, lost, homes);
                // No statement reaches these shards until the coordinator has the same placements.
                try (Handle handle = connections.asSuperuser(survivor, Connections.DATABASE)) {
                    handle.execute(PLACE, ids, targets);
                }
            }
        }
        catalog.useTransaction(transaction -> {
            transaction.execute("LOCK pg_dist_node IN EXCLUSIVE MODE");
            transaction.execute(PLACE, ids, targets);
            // All before the first removal, which Citus tells every active node of.
            transaction.execute(
                    "UPDATE pg_dist_node SET isactive = false, hasmetadata = false WHERE nodename = ANY (?)", hosts);
            for (String host :
                    Sql.strings(transaction, "SELECT nodename FROM pg_dist_node WHERE nodename = ANY (?)", hosts)) {
                transaction.execute("SELECT citus_remove_node(?, ?)", host, Connections.PORT);
            }
            workers.forEach(worker -> transaction.execute("SELECT shardwright.free_generator(?)", worker));
            LostWorkers.refillIndexes(transaction);
        });
    }

    /** Drops what an earlier attempt has made here, which may have chosen other homes, and makes this worker's shards. */
    private void create(String survivor, List<Lost> lost, Map<String, String> homes) {
        try (Handle handle = connections.asApplication(survivor, Connections.DATABASE, "shardwright")) {
            Sql.pipelined(
                    handle, "SET citus.enable_ddl_propagation = off; SET citus.enable_manual_changes_to_shards = on");
            for (List<Lost> group :
                    lost.stream().collect(groupingBy(Lost::shardGroup)).values()) {
                List<String> statements =
                        survivor.equals(homes.get(group.getFirst().shardGroup()))
                                ? Sql.strings(
                                        catalog,
                                        EMPTY_SHARDS,
                                        Sql.array(group.stream().map(Lost::id).toList()))
                                : List.of();
                handle.useTransaction(transaction -> {
                    Sql.verbatim(
                            transaction,
                            "DROP TABLE IF EXISTS "
                                    + String.join(
                                            ", ", group.stream().map(Lost::name).toList()));
                    statements.forEach(statement -> Sql.verbatim(transaction, statement));
                    // A deposed operator has lost its lock with this session, and must not drop what is in use by now.
                    catalog.execute("SELECT");
                });
            }
        }
    }
}
