-- Statistics from when a table was under half its size say little about it now.
, keyed AS (
    SELECT leaf.*, stadistinct,
           pages = 0 OR coalesce(stadistinct <> 0 AND pages <= 2::bigint * relpages, false) AS analyzed,
           CASE WHEN stakind1 = 1 THEN stanumbers1[1] * tuples ELSE 0 END AS heaviest_rows,
           -- Only to add up one key over the partitions.
           CASE WHEN stakind1 = 1 AND relid <> root THEN (stavalues1::text::text[])[1] END AS heaviest
    FROM leaf
    LEFT JOIN LATERAL (
        SELECT stadistinct, stakind1, stanumbers1, stavalues1
        FROM pg_attribute JOIN pg_statistic ON starelid = attrelid AND staattnum = attnum AND NOT stainherit
        WHERE attrelid = relid AND attname = shard_key::name LIMIT 1) statistic ON true
),
counted AS (
    SELECT *, sum(heaviest_rows) FILTER (WHERE analyzed) OVER (PARTITION BY root, heaviest) AS key_rows,
           (SELECT coalesce(sum(pg_stat_get_numscans(indexrelid)), 0) FROM pg_index WHERE indrelid = relid) AS index_scans
    FROM keyed
),
shard AS (
    SELECT relation, json_build_object(
        'oid', root::bigint,
        'partitioned', bool_or(relid <> root),
        'bytes', sum(bytes),
        'unanalyzedBytes', coalesce(sum(bytes) FILTER (WHERE NOT analyzed), 0),
        'rows', sum(tuples)::bigint,
        'keys', sum(CASE WHEN pages = 0 OR NOT analyzed THEN tuples
                         WHEN stadistinct < 0 THEN -stadistinct * tuples
                         ELSE stadistinct END)::bigint,
        'heaviestKeyRows', coalesce(max(key_rows), 0)::bigint,
        'counters', json_build_object(
            'inserts', sum(pg_stat_get_tuples_inserted(relid)),
            'deletes', sum(pg_stat_get_tuples_deleted(relid)),
            'scans', sum(pg_stat_get_numscans(relid) + index_scans),
            'sequentialScans', sum(pg_stat_get_numscans(relid)),
            'sequentialRows', sum(pg_stat_get_tuples_returned(relid)))) AS figures
    FROM counted GROUP BY relation, root
)
SELECT json_build_object('byRelation', coalesce(json_object_agg(relation, figures), '{}')) FROM shard
