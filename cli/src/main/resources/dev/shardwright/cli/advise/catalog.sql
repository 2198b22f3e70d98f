-- A Database, as JSON, from the catalogs and pg_stats alone. With an empty search_path, every name is qualified.
WITH RECURSIVE
tables AS (
    SELECT c.oid, nspname, relname
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND NOT relispartition
      AND nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'shardwright', 'shardwright_shards')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
),
-- Each table with its partitions.
family AS (
    SELECT oid AS root, oid AS member, 0 AS depth FROM tables
    UNION ALL
    SELECT root, inhrelid, depth + 1
    FROM family JOIN pg_inherits ON inhparent = member JOIN pg_class ON oid = inhrelid AND relispartition
),
totals AS (
    SELECT root,
           max(depth + (relkind = 'p')::integer) AS levels,
           coalesce(sum(pg_table_size(member)), 0) AS bytes,
           coalesce(sum(pg_relation_size(member)), 0) / current_setting('block_size')::integer AS pages,
           coalesce(sum(greatest(reltuples, 0)) FILTER (WHERE relkind = 'r'), 0) AS tuples,
           bool_or(relkind = 'f' OR relkind = 'r' AND relam <> (SELECT oid FROM pg_am WHERE amname = 'heap')) AS exotic
    FROM family JOIN pg_class ON oid = member
    GROUP BY root
),
unique_keys AS (
    SELECT root, json_agg(json_build_object(
               'name', i.relname,
               'index', indexrelid::regclass::text,
               'relation', indrelid::regclass::text,
               'kind', CASE contype WHEN 'p' THEN 'Primary' WHEN 'u' THEN 'Unique' WHEN 'x' THEN 'Exclusion' ELSE 'Index' END,
               'columns', ARRAY(SELECT attname FROM pg_attribute
                                WHERE attrelid = indrelid AND attnum = ANY ((indkey::smallint[])[0 : indnkeyatts - 1])
                                ORDER BY array_position(indkey::smallint[], attnum)),
               'definition', coalesce(pg_get_constraintdef(k.oid), pg_get_indexdef(indexrelid)),
               'immediate', indimmediate,
               'replicaIdentity', indisreplident,
               'views', ARRAY(SELECT DISTINCT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite r ON r.oid = objid
                              WHERE classid = 'pg_rewrite'::regclass AND refclassid = 'pg_constraint'::regclass
                                AND refobjid = k.oid))
           ORDER BY depth, i.relname) AS list
    FROM family
    JOIN pg_index ON indrelid = member
    JOIN pg_class i ON i.oid = indexrelid AND NOT i.relispartition
    LEFT JOIN pg_constraint k ON conindid = indexrelid AND conrelid = indrelid AND contype IN ('p', 'u', 'x')
    WHERE indisunique OR indisexclusion
    GROUP BY root
),
triggers AS (
    SELECT root, json_agg(json_build_object(
               'name', tgname, 'relation', member::regclass::text, 'enabled', tgenabled = 'O' AND relkind = 'r')
           ORDER BY depth, member, tgname) AS list
    FROM family JOIN pg_trigger ON tgrelid = member JOIN pg_class c ON c.oid = member
    WHERE NOT tgisinternal
    GROUP BY root
)
SELECT json_build_object(
    'tables', ARRAY(
        SELECT json_build_object(
            'id', c.oid::regclass::text,
            'schema', t.nspname,
            'name', t.relname,
            'owner', pg_get_userbyid(relowner),
            'ordinary', NOT exotic AND (relkind = 'p' OR NOT EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))),
            'partitionLevels', levels,
            'unlogged', relpersistence = 'u',
            'identified', relreplident = 'f' OR EXISTS (
                SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                   AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END),
            'bytes', bytes,
            'pages', pages::bigint,
            'columns', ARRAY(
                SELECT json_build_object(
                    'name', a.attname,
                    'type', format_type(atttypid, NULL) || CASE WHEN attcollation IN (0, 100) THEN '' ELSE
                        ' COLLATE ' || (SELECT quote_ident(collname) FROM pg_collation WHERE oid = attcollation) END,
                    'notNull', attnotnull,
                    'generated', attgenerated <> '',
                    -- Views, policies, triggers, generated columns and partition keys keep a column's type from changing.
                    'fixedType', EXISTS (
                        SELECT FROM pg_depend
                        WHERE refclassid = 'pg_class'::regclass AND refobjid = c.oid AND refobjsubid = attnum
                          AND classid <> 'pg_constraint'::regclass AND deptype = 'n') OR EXISTS (
                        SELECT FROM pg_partitioned_table WHERE partrelid = c.oid AND attnum = ANY (partattrs::smallint[])),
                    'values', (
                        SELECT json_build_object(
                            'distinct', CASE WHEN n_distinct < 0 THEN -n_distinct * tuples ELSE n_distinct END,
                            'nullShare', null_frac,
                            'topShare', coalesce(most_common_freqs[1], 0))
                        FROM pg_stats s
                        WHERE schemaname = t.nspname AND tablename = t.relname AND s.attname = a.attname
                          AND inherited = (relkind = 'p')))
                FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
            'uniqueKeys', coalesce(unique_keys.list, '[]'),
            'triggers', coalesce(triggers.list, '[]'))
        FROM tables t
        JOIN pg_class c ON c.oid = t.oid
        JOIN totals ON totals.root = c.oid
        LEFT JOIN unique_keys USING (root)
        LEFT JOIN triggers USING (root)
        ORDER BY t.nspname, t.relname),
    'foreignKeys', ARRAY(
        SELECT json_build_object(
            'name', conname,
            'from', json_build_object(
                'table', coalesce(pg_partition_root(conrelid), conrelid::regclass)::text,
                'relation', conrelid::regclass::text,
                'columns', ARRAY(SELECT attname FROM unnest(conkey) WITH ORDINALITY u(number, place)
                                 JOIN pg_attribute ON attrelid = conrelid AND attnum = number ORDER BY place)),
            'to', json_build_object(
                'table', coalesce(pg_partition_root(confrelid), confrelid::regclass)::text,
                'relation', confrelid::regclass::text,
                'columns', ARRAY(SELECT attname FROM unnest(confkey) WITH ORDINALITY u(number, place)
                                 JOIN pg_attribute ON attrelid = confrelid AND attnum = number ORDER BY place)),
            'onUpdate', confupdtype,
            'onDelete', confdeltype,
            -- Through JSON, since PostgreSQL 14 has no such column.
            'cleared', ARRAY(SELECT attname FROM pg_attribute
                             WHERE attrelid = conrelid AND confdeltype IN ('n', 'd') AND to_jsonb(attnum) <@
                                   coalesce(nullif(to_jsonb(k) -> 'confdelsetcols', 'null'), to_jsonb(conkey))
                             ORDER BY attnum),
            'matchFull', confmatchtype = 'f',
            'timing', CASE WHEN condeferred THEN ' DEFERRABLE INITIALLY DEFERRED' WHEN condeferrable THEN ' DEFERRABLE' ELSE '' END,
            'validated', convalidated)
        FROM pg_constraint k WHERE contype = 'f' AND conparentid = 0
        ORDER BY conrelid::regclass::text, conname))
