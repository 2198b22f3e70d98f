stuck AS (
    SELECT array_agg(shard ORDER BY shard) AS shards FROM shardwright.reference_copy
    WHERE NOT active AND shard IN (SELECT name FROM shardwright.live_shard) AND shard NOT IN (SELECT name FROM shardwright.moving_shard)
),
spread AS (
    SELECT to_regclass(t.name)::oid AS relid, 'Distributed' AS spread, shard_key,
           (SELECT count(*) FROM shardwright.shard WHERE colocation_group = id) AS shards,
           strategy AS partitioning, id AS colocation, obstacle,
           EXISTS (SELECT FROM shardwright.distribution d WHERE d.tables @> jsonb_build_array(jsonb_build_object('name', t.name))) AS unfinished,
           trouble, coalesce(CASE WHEN generates THEN id_columns END, '[]') AS id_columns, NULL::regclass AS heap
    FROM shardwright.distributed_table t JOIN shardwright.colocation_group ON id = colocation_group
    UNION ALL
    SELECT relid, 'Reference', NULL, 0, NULL, 0, NULL,
           EXISTS (SELECT FROM shardwright.distribution WHERE r.name = ANY (reference_tables)),
           coalesce(
               (SELECT format('the copies on the shards of %s lack its column %I: add that with kubectl shard exec', g.name, attname)
                FROM shardwright.colocation_group g, jsonb_array_elements(tables) copy, pg_attribute
                WHERE copy ->> 'id' = r.name AND attrelid = relid AND attnum > 0 AND NOT attisdropped
                  AND NOT copy -> 'columns' @> jsonb_build_array(jsonb_build_object('name', attname))
                ORDER BY 1 LIMIT 1),
               (SELECT format('its changes do not reach %s (%s in all). A worker is away, or its log says which change a shard refuses',
                              array_to_string(shards[1 : 5], ', '), cardinality(shards))
                FROM stuck WHERE shards IS NOT NULL)),
           NULL, NULL
    FROM shardwright.reference_table r WHERE committed
)
