-- What a move could not carry, a phrase for each.
WITH own AS (
    SELECT * FROM (
        SELECT tableoid, oid, relnamespace, relowner FROM pg_class WHERE relkind NOT IN ('i', 'I', 't') AND relpersistence <> 't'
        UNION ALL SELECT tableoid, oid, pronamespace, proowner FROM pg_proc
        UNION ALL SELECT tableoid, oid, typnamespace, typowner FROM pg_type WHERE typtype IN ('d', 'e', 'r')
        UNION ALL SELECT tableoid, oid, oid, nspowner FROM pg_namespace WHERE nspname !~ '^pg_'
    ) AS objects (classid, objid, namespace, owner)
    WHERE objid >= 16384 AND namespace <> 'shardwright'::regnamespace
      AND (classid, objid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype = 'e')
)
SELECT 'the unlogged table ' || oid::regclass FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u'
UNION ALL
SELECT 'large objects' WHERE EXISTS (SELECT FROM pg_largeobject_metadata)
UNION ALL
SELECT 'the rows of the materialized view ' || oid::regclass FROM pg_class WHERE relkind = 'm' AND relispopulated
UNION ALL
SELECT format('the trigger %I of %s, which would fire again on the copy', tgname, tgrelid::regclass)
FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('A', 'R') AND NOT starts_with(tgname, 'shardwright_')
UNION ALL
SELECT format('the %s, which belongs to %s', pg_describe_object(classid, objid, 0), owner::regrole) FROM own WHERE owner <> 'app'::regrole
UNION ALL
SELECT 'the event trigger ' || evtname FROM pg_event_trigger WHERE NOT starts_with(evtname, 'shardwright_')
UNION ALL
SELECT 'the replication slot ' || slot_name FROM pg_replication_slots WHERE database = current_database() AND NOT starts_with(slot_name, 'shardwright_')
UNION ALL
SELECT 'the subscription ' || subname FROM pg_subscription JOIN pg_database ON pg_database.oid = subdbid
WHERE datname = current_database() AND NOT starts_with(subname, 'shardwright_')
UNION ALL
SELECT 'the setting ' || split_part(unnest(setconfig), '=', 1) || ' of this database' FROM pg_db_role_setting JOIN pg_database ON pg_database.oid = setdatabase
WHERE datname = current_database() AND setrole NOT IN (0, 'app'::regrole)
ORDER BY 1
