-- The statements that give a move's target the source's sequences and ids, and its place in the reference tables' changes.
SELECT format('UPDATE shardwright.shard SET lane = %s, lanes = %s, least_map = %s', lane, lanes, least_map) FROM shardwright.shard
UNION ALL
SELECT format('ALTER SEQUENCE %s INCREMENT %s START %s; SELECT setval(%1$L, %4$s)', seqrelid::regclass, seqincrement, seqstart, shardwright.sequence_state(seqrelid))
FROM pg_sequence JOIN pg_class ON oid = seqrelid WHERE relpersistence <> 't' AND relnamespace <> 'shardwright'::regnamespace
UNION ALL
SELECT format('SELECT shardwright.skip_ids(%s)', shardwright.last_tick())
UNION ALL
SELECT format('SELECT pg_replication_origin_advance(''pg_'' || s.oid, %L) FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid
               WHERE datname = current_database() AND subname = %L', applied, subname)
FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid, pg_replication_origin_progress('pg_' || s.oid, true) AS applied
WHERE datname = current_database() AND subname = 'shardwright_references' AND applied IS NOT NULL
