-- The tables that hold the rows of each relation that is asked about. pg_partition_tree would lock them all at once.
tree AS (
    SELECT relation, shard_key, to_regclass(relation)::oid AS root, to_regclass(relation)::oid AS relid
    FROM jsonb_each_text(?::jsonb) AS asked (relation, shard_key)
    UNION ALL
    SELECT relation, shard_key, root, inhrelid FROM tree JOIN pg_inherits ON inhparent = relid
),
measured AS MATERIALIZED (
    SELECT tree.*, reltuples, relpages,
           CASE WHEN relkind = 'r' THEN coalesce(pg_table_size(relid), 0) ELSE 0 END AS bytes,
           coalesce(pg_relation_size(relid), 0) / current_setting('block_size')::integer AS pages
    FROM tree JOIN pg_class ON pg_class.oid = relid
),
leaf AS (
    SELECT *, CASE WHEN pages = 0 THEN 0
                   WHEN relpages > 0 AND reltuples > 0 THEN reltuples::float8 / relpages * pages
                   ELSE pg_stat_get_live_tuples(relid) END AS tuples
    FROM measured
)
