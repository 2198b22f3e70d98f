-- The statements that make some shards on a worker, as a move would, but with no source to read.
WITH shard AS (
    SELECT shardid, logicalrelid, shardminvalue, nspname, relpartbound
    FROM pg_dist_shard JOIN pg_class ON pg_class.oid = logicalrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
),
made AS (SELECT * FROM shard WHERE shardid = ANY (?::bigint[])),
own (stage, shardid, nspname, n, command) AS (
    SELECT 1, shardid, nspname, n, command FROM made, master_get_table_ddl_events(logicalrelid::text) WITH ORDINALITY AS ddl (command, n)
    UNION ALL
    -- Only the coordinator draws from sequences.
    SELECT 2, shardid, nspname, attnum, format('ALTER TABLE %s ALTER %I DROP %s', logicalrelid, attname, CASE attidentity WHEN '' THEN 'DEFAULT' ELSE 'IDENTITY IF EXISTS' END)
    FROM made JOIN pg_attribute ON attrelid = logicalrelid AND NOT attisdropped LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attidentity <> '' OR pg_get_expr(adbin, adrelid) ~ '\mnextval\('
),
shared (stage, shardid, nspname, other, other_nspname, command) AS (
    SELECT 3, parent.shardid, parent.nspname, made.shardid, made.nspname,
           format('ALTER TABLE %s ATTACH PARTITION %s %s', parent.logicalrelid, made.logicalrelid, pg_get_expr(made.relpartbound, made.logicalrelid))
    FROM made JOIN pg_inherits ON inhrelid = made.logicalrelid JOIN made parent ON (parent.logicalrelid::oid, parent.shardminvalue) = (inhparent, made.shardminvalue)
    UNION ALL
    SELECT 4, made.shardid, made.nspname, parent.shardid, parent.nspname,
           format('ALTER TABLE %s ADD CONSTRAINT %I %s', made.logicalrelid, conname, pg_get_constraintdef(pg_constraint.oid))
    FROM made JOIN pg_constraint ON conrelid = made.logicalrelid AND contype = 'f' AND conparentid = 0
    JOIN shard parent ON parent.logicalrelid = confrelid AND coalesce(parent.shardminvalue = made.shardminvalue, true)
)
SELECT statement FROM (
    SELECT stage, shardid, n, format('SELECT worker_apply_shard_ddl_command(%s, %L, %L)', shardid, nspname, command) FROM own
    UNION ALL
    SELECT stage, shardid, 0, format('SELECT worker_apply_inter_shard_ddl_command(%s, %L, %s, %L, %L)', shardid, nspname, other, other_nspname, command) FROM shared
) statements (stage, shardid, n, statement)
ORDER BY stage, shardid, n
