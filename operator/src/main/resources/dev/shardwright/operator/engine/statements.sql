-- The operator also logs in as the application. Its statements then name its own schemas, go by ctid, or change settings.
WITH theirs AS MATERIALIZED (
    SELECT concat_ws('/', userid, dbid, queryid, extract(epoch FROM stats_since)) AS id, datname AS database, query AS text,
           calls, rows, extract(epoch FROM clock_timestamp() - stats_since) AS age
    FROM public.pg_stat_statements JOIN pg_database ON pg_database.oid = dbid JOIN pg_roles ON pg_roles.oid = userid
    WHERE toplevel AND NOT rolsuper AND NOT starts_with(rolname, 'shardwright_')
      AND query !~* 'shardwright|\mctid\M|pg_catalog\.set_config'
)
SELECT json_build_object(
    'walBytes', (pg_current_wal_lsn() - '0/0')::bigint,
    'calls', coalesce(sum(calls), 0),
    'statements', coalesce(json_agg(theirs) FILTER (WHERE length(text) <= 4000 AND text ~* '\m(from|update)\M'), '[]'))
FROM theirs
