-- A colocation group is named after its first table, and a shard group after that table's shard. Its id stays the same
-- through moves, and through the splits of others.
colocation_group AS (
    SELECT DISTINCT ON (colocationid) colocationid, logicalrelid::text AS name, logicalrelid AS leader
    FROM pg_dist_partition JOIN pg_dist_shard USING (logicalrelid)
    WHERE repmodel = 's' AND colocationid <> 0 AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = logicalrelid)
    ORDER BY colocationid, shardid
),
shard AS (
    SELECT shardid, logicalrelid, name AS colocation_group, shardminvalue::bigint AS from_hash, shardmaxvalue::bigint + 1 AS to_hash,
           name || '/' || min(shardid) FILTER (WHERE logicalrelid = leader) OVER (PARTITION BY colocationid, shardminvalue) AS shard_group
    FROM colocation_group JOIN pg_dist_partition USING (colocationid) JOIN pg_dist_shard USING (logicalrelid)
)
