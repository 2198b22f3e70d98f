-- Reference tables on the coordinator. Each shard subscribes to them through a slot named after it.

-- A shard cannot refuse a change that has committed here, only fail to apply it. So ask the shards first.
CREATE FUNCTION shardwright.keep_children() RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key shardwright.reference_key;
    referenced boolean;
BEGIN
    FOR key IN SELECT * FROM shardwright.reference_key k
               WHERE k.referenced = TG_ARGV[0] AND TG_OP = ANY (restricts) AND child IN (SELECT name FROM shardwright.distributed_table) LOOP
        EXECUTE (SELECT format('SELECT CASE WHEN %s THEN EXISTS (SELECT FROM %s WHERE %s) END',
                               string_agg(format('($1).%1$I::text IS DISTINCT FROM ($2).%1$I::text', parent), ' OR '),
                               key.child,
                               string_agg(format('%I = ($1).%I', own, parent), ' AND '))
                 FROM unnest(key.columns, key.referenced_columns) AS pair (own, parent))
        INTO referenced USING OLD, NEW;
        IF referenced THEN
            RAISE EXCEPTION '% on % violates the foreign key % of %, whose shards still refer to this row', lower(TG_OP), TG_ARGV[0], key.name, key.child
                USING ERRCODE = 'foreign_key_violation', CONSTRAINT = key.name;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- A slot that is no failover slot yet belongs to a repair, and says nothing of what the shard has.
CREATE VIEW shardwright.reference_copy AS
SELECT name AS shard, coalesce(active AND sound, false) AS active, CASE WHEN sound THEN confirmed_flush_lsn END AS applied
FROM shardwright.shard
LEFT JOIN (SELECT *, failover AND invalidation_reason IS NULL AS sound FROM pg_replication_slots) slot ON slot_name = 'shardwright_' || name
WHERE slot_name IS NOT NULL
   OR name IN (SELECT name FROM shardwright.live_shard) AND EXISTS (SELECT FROM shardwright.reference_table WHERE committed);

CREATE FUNCTION shardwright.await_references(timeout interval DEFAULT '30s', shards text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    deadline timestamptz := clock_timestamp() + timeout;
    goal pg_lsn;
    behind text[];
BEGIN
    IF pg_current_xact_id_if_assigned() IS NOT NULL THEN
        RAISE EXCEPTION 'this transaction''s changes reach the shards only once it has committed: commit first'
            USING ERRCODE = 'active_sql_transaction';
    END IF;
    -- Flushed, so that it also comes after commits that were not synchronous.
    goal := pg_logical_emit_message(false, 'shardwright', '', true);
    LOOP
        behind := ARRAY(SELECT shard FROM shardwright.reference_copy WHERE (applied IS NULL OR applied < goal) AND coalesce(shard = ANY (shards), true) ORDER BY 1);
        EXIT WHEN behind = '{}';
        IF clock_timestamp() > deadline THEN
            RAISE EXCEPTION 'after %, the reference tables are still behind on % (% in all)', timeout, array_to_string(behind[:5], ', '), cardinality(behind)
                USING ERRCODE = 'query_canceled', HINT = 'See the ReferenceTable''s condition InSync.';
        END IF;
        PERFORM pg_sleep(0.002);
    END LOOP;
END $$;
