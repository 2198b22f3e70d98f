spread AS (
    SELECT *, 0 AS shards, NULL AS partitioning, 0 AS colocation, NULL AS obstacle, false AS unfinished, NULL AS trouble,
           NULL::jsonb AS id_columns, NULL::regclass AS heap
    FROM (
        SELECT conrelid, 'Distributed', attname::text
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
        WHERE conname = 'shardwright_shard' AND conislocal
        UNION ALL
        SELECT relid, 'Reference', NULL FROM shardwright.copy
    ) AS known (relid, spread, shard_key)
)
