-- One database's part of a Shape, as JSON. The arguments are the table and its time column.
WITH RECURSIVE given AS (SELECT CAST(? AS text)::regclass AS root, CAST(? AS text) AS time_column),
by_time AS (
    SELECT root, partdefid FROM given JOIN pg_partitioned_table ON partrelid = root
    JOIN pg_attribute ON attrelid = root AND attnum = partattrs[0]
    WHERE partstrat = 'r' AND partnatts = 1 AND attname = time_column
),
part AS MATERIALIZED (
    SELECT (SELECT nspname FROM pg_namespace WHERE oid = relnamespace) AS schema, relname, relkind,
           greatest(least(coalesce(extract(epoch FROM %1$s) * 1000000, -%3$s), %3$s), -%3$s)::bigint AS lower,
           greatest(least(coalesce(extract(epoch FROM %2$s) * 1000000, %3$s), %3$s), -%3$s)::bigint AS upper
    FROM by_time JOIN pg_inherits ON inhparent = root JOIN pg_class ON oid = inhrelid
    WHERE oid <> partdefid AND NOT inhdetachpending
      -- NULL for one that has just been dropped.
      AND pg_get_expr(relpartbound, oid) IS NOT NULL
),
%4$s
SELECT json_build_object(
    'byTime', EXISTS (SELECT FROM by_time),
    'partitions', ARRAY(SELECT json_build_object('schema', schema, 'name', relname, 'from', lower, 'to', upper) FROM part ORDER BY lower),
    'hasDefault', EXISTS (SELECT FROM by_time WHERE partdefid <> 0),
    'nested', coalesce((SELECT relkind = 'p' FROM part ORDER BY lower DESC LIMIT 1), false),
    'referenced', EXISTS (SELECT FROM foreign_key WHERE parent = root) OR EXISTS (TABLE hook),
    'forcesRowSecurity', (SELECT relrowsecurity AND relforcerowsecurity FROM pg_class WHERE oid = root),
    'cascades', ARRAY(TABLE effect))
FROM given
