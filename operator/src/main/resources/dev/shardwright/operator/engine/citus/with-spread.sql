spread AS NOT MATERIALIZED (
    SELECT logicalrelid::oid AS relid,
           spread,
           (SELECT attname FROM pg_attribute
            WHERE attrelid = logicalrelid AND partmethod = 'h'
              AND attnum = substring(partkey FROM 'varattno (\d+)')::smallint) AS shard_key,
           (SELECT count(*) FROM pg_dist_shard WHERE logicalrelid = known.logicalrelid) AS shards,
           'Hash' AS partitioning,
           colocationid AS colocation,
           NULL AS obstacle,
           false AS unfinished,
           NULL AS trouble,
           NULL::jsonb AS id_columns,
           -- Citus keeps the rows of a local table that references a reference table in a shard.
           (SELECT to_regclass(shard_name(logicalrelid, shardid, skip_qualify_public => false))
            FROM pg_dist_shard WHERE logicalrelid = known.logicalrelid AND spread = 'Local') AS heap
    FROM pg_dist_partition known,
         concat(CASE WHEN repmodel = 't' THEN 'Reference'
                     WHEN colocationid <> 0 OR partmethod <> 'n' THEN 'Distributed'
                     ELSE 'Local' END) AS spread
)
