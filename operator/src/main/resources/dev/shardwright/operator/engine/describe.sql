-- A Schema, as JSON. It takes no lock that a migration or a distribution could make it wait for.
-- The engine supplies spread, with a row for each table that it knows of. Its heap is where a local table's rows are.
named AS (
    SELECT pg_class.oid
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relname = ANY (CAST(:names AS name[])) AND relkind IN ('r', 'p', 'v', 'm', 'f')
      AND nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'shardwright', 'shardwright_shards')
),
foreign_key AS (
    SELECT *
    FROM (SELECT *,
                 coalesce(pg_partition_root(conrelid)::oid, conrelid) AS child,
                 coalesce(pg_partition_root(confrelid)::oid, confrelid) AS parent
          FROM pg_constraint WHERE contype = 'f' AND conparentid = 0) keys
    WHERE child IN (SELECT oid FROM named) OR parent IN (SELECT oid FROM named)
),
-- Each table with its partitions.
family AS (
    SELECT oid AS root, oid AS member, 0 AS depth
    FROM (SELECT oid FROM named UNION SELECT child FROM foreign_key UNION SELECT parent FROM foreign_key) tables
    UNION ALL
    SELECT root, inhrelid, depth + 1 FROM family JOIN pg_inherits ON inhparent = member
),
locked AS MATERIALIZED (
    SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
    GROUP BY relation HAVING bool_and(pid IS DISTINCT FROM pg_backend_pid())
),
totals AS (
    SELECT root,
           max(depth + (relkind = 'p')::integer) AS levels,
           sum(CASE WHEN relkind <> 'r' OR spread <> 'Local' THEN 0
                    WHEN member IN (SELECT relation FROM locked) THEN relpages * 8192::bigint
                    ELSE (SELECT CASE WHEN pg_relation_size(stored) > 0 THEN pg_table_size(stored) ELSE 0 END
                          FROM coalesce(heap, member::regclass) AS stored)
               END) AS bytes
    FROM family JOIN pg_class ON pg_class.oid = member LEFT JOIN spread ON relid = member
    GROUP BY root
),
unique_keys AS (
    SELECT root, json_agg(json_build_object(
               'name', indexrelid::regclass::text,
               'columns', ARRAY(SELECT attname FROM pg_attribute
                                WHERE attrelid = indrelid AND attnum = ANY ((CAST(indkey AS smallint[]))[0 : indnkeyatts - 1])))
           ORDER BY depth, indexrelid) AS list
    FROM family JOIN pg_index ON indrelid = member
    WHERE indisunique OR indisexclusion
    GROUP BY root
),
triggers AS (
    SELECT root, json_agg(DISTINCT tgname) AS list
    FROM family JOIN pg_trigger ON tgrelid = member JOIN pg_proc ON pg_proc.oid = tgfoid
    WHERE NOT tgisinternal AND proname <> 'citus_truncate_trigger'
    GROUP BY root
)
SELECT json_build_object(
    'tables', (
        SELECT coalesce(json_agg(json_build_object(
            'id', c.oid::regclass::text,
            'schema', (SELECT nspname FROM pg_namespace WHERE oid = relnamespace),
            'name', relname,
            'kind', CASE WHEN relkind = 'v' THEN 'View'
                         WHEN relkind = 'm' THEN 'MaterializedView'
                         WHEN relkind = 'f' THEN 'ForeignTable'
                         WHEN relispartition THEN 'Partition'
                         WHEN relkind = 'r' AND (levels > 0 OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid))
                         THEN 'Inheritance'
                         ELSE 'Table' END,
            'owner', pg_get_userbyid(relowner),
            'partitionLevels', levels,
            'bytes', coalesce(bytes, 0),
            'columns', ARRAY(
                SELECT json_build_object(
                    'name', attname,
                    'type', format_type(atttypid, NULL) || collated,
                    'definition', format_type(atttypid, atttypmod) || collated,
                    'generated', attgenerated <> '')
                FROM pg_attribute,
                     concat(CASE WHEN attcollation NOT IN (0, 100) THEN ' COLLATE ' || attcollation::regcollation END) AS collated
                WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
            'uniqueKeys', coalesce(unique_keys.list, '[]'),
            'triggers', coalesce(triggers.list, '[]'),
            'idColumns', coalesce(id_columns, to_jsonb(ARRAY(
                SELECT attname FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                JOIN pg_depend ON classid = pg_attrdef.tableoid AND objid = pg_attrdef.oid AND refclassid = 'pg_proc'::regclass
                WHERE adrelid = c.oid
                  AND refobjid = coalesce(CASE WHEN attname = shard_key THEN to_regproc('shardwright.next_own_id') END, 'shardwright.next_id'::regproc)))),
            'obstacle', coalesce(spread.obstacle, obstacle.phrase),
            'spread', coalesce(spread.spread, 'Local'),
            'shardKey', shard_key,
            'shards', coalesce(shards, 0),
            'partitioning', partitioning,
            'colocation', coalesce(colocation, 0),
            'unfinished', coalesce(unfinished, false),
            'trouble', trouble,
            'homes', json_build_array())), '[]')
        FROM totals
        JOIN pg_class c ON c.oid = totals.root
        LEFT JOIN unique_keys USING (root)
        LEFT JOIN triggers USING (root)
        LEFT JOIN obstacle ON obstacle.root = c.oid
        LEFT JOIN spread ON relid = c.oid),
    'foreignKeys', (
        SELECT coalesce(json_agg(json_build_object(
            'name', conname,
            'table', child::regclass::text,
            'columns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
                             ORDER BY array_position(conkey, attnum)),
            'referenced', parent::regclass::text,
            'referencedColumns', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)
                                       ORDER BY array_position(confkey, attnum)),
            'rewrites', ARRAY(SELECT attname FROM pg_attribute
                              WHERE attrelid = conrelid AND attnum = ANY (CASE
                                  WHEN confupdtype IN ('c', 'n', 'd') THEN conkey
                                  WHEN confdeltype IN ('n', 'd') THEN coalesce(confdelsetcols, conkey) END)))
            ORDER BY child::regclass::text, conname), '[]')
        FROM foreign_key))
