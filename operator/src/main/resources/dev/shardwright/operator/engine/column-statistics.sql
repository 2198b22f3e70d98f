-- The largest partition stands for the others.
, largest AS (SELECT DISTINCT ON (relation) * FROM leaf ORDER BY relation, bytes DESC, relid)
SELECT json_build_object('byRelation', coalesce(json_object_agg(relation, (
    SELECT coalesce(json_agg(json_build_object(
        'name', attname,
        'quoted', quote_ident(attname),
        'distinct', coalesce(CASE WHEN stadistinct < 0 THEN -stadistinct * tuples ELSE stadistinct END, 0)::bigint,
        'indexed', EXISTS (SELECT FROM pg_index WHERE indrelid = relid AND indkey[0] = attnum AND indisvalid)) ORDER BY attnum), '[]')
    FROM pg_attribute LEFT JOIN pg_statistic ON starelid = attrelid AND staattnum = attnum AND NOT stainherit
    WHERE attrelid = relid AND attnum > 0 AND NOT attisdropped)), '{}'))
FROM largest
