-- A test of whether a foreign key is sure to refuse the delete of the row t. It leaves out the tables whose rows may go
-- with that same delete.
WITH RECURSIVE given AS (SELECT CAST(? AS text)::regclass AS root),
foreign_key AS (
    SELECT *, coalesce(pg_partition_root(conrelid), conrelid::regclass) AS child FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
),
emptied (relation) AS (
    SELECT root FROM given
    UNION
    SELECT child FROM emptied JOIN foreign_key ON confrelid = relation WHERE confdeltype = 'c'
)
SELECT coalesce(string_agg(format('EXISTS (SELECT FROM %s child WHERE %s)', conrelid::regclass, (
           SELECT string_agg(format('t.%I OPERATOR(%s.%s) child.%I', ours.attname, oprnamespace::regnamespace, oprname, theirs.attname), ' AND ')
           FROM unnest(confkey, conkey, conpfeqop) AS pair (our_column, their_column, equality)
           JOIN pg_attribute ours ON (ours.attrelid, ours.attnum) = (confrelid, our_column)
           JOIN pg_attribute theirs ON (theirs.attrelid, theirs.attnum) = (conrelid, their_column)
           JOIN pg_operator ON pg_operator.oid = equality)), ' OR '), 'false')
FROM given JOIN foreign_key ON confrelid = root
WHERE confdeltype IN ('a', 'r') AND child NOT IN (TABLE emptied)
