-- What a delete from given.root sets off, as queries for a WITH RECURSIVE. It locks no table, and its phrases do not
-- depend on search_path.
foreign_key AS (
    SELECT coalesce(pg_partition_root(conrelid), conrelid::regclass) AS child,
           coalesce(pg_partition_root(confrelid), confrelid::regclass) AS parent, confdeltype, confupdtype
    FROM pg_constraint WHERE contype = 'f'
),
reached (relation, deleted) AS (
    SELECT child, confdeltype = 'c' FROM given JOIN foreign_key ON parent = root WHERE confdeltype IN ('c', 'n', 'd')
    UNION
    SELECT child, deleted AND confdeltype = 'c' FROM reached JOIN foreign_key ON parent = relation
    WHERE CASE WHEN deleted THEN confdeltype ELSE confupdtype END IN ('c', 'n', 'd')
),
-- The user's own. A trigger that a partition has inherited goes by the table's name, so that a new partition adds none.
hook (action, relation) AS (
    SELECT 'run trigger ' || quote_ident(tgname) || ' of ', CASE WHEN tgparentid = 0 THEN tgrelid::regclass ELSE root END
    FROM given JOIN pg_trigger ON coalesce(pg_partition_root(tgrelid), tgrelid::regclass) = root
    WHERE tgtype & 8 <> 0 AND NOT tgisinternal AND tgenabled IN ('O', 'A') AND NOT starts_with(tgname, 'shardwright_')
    UNION
    SELECT 'run rule ' || quote_ident(rulename) || ' of ', ev_class::regclass
    FROM given JOIN pg_rewrite ON coalesce(pg_partition_root(ev_class), ev_class::regclass) = root
    WHERE ev_type = '4' AND ev_enabled IN ('O', 'A') AND NOT starts_with(rulename, 'shardwright_')
),
effect (phrase) AS (
    SELECT action || (pg_identify_object('pg_class'::regclass, relation, 0)).identity
    FROM (SELECT CASE WHEN deleted THEN 'delete rows of ' ELSE 'change rows of ' END, relation FROM reached
          UNION TABLE hook) AS acts (action, relation)
)
