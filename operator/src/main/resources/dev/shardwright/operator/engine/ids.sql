-- Snowflake ids, in every database that the application writes in. A tick is a millisecond and its 12 bits of sequence.
-- The next one is id_count + id_offset. Neither ever falls, so neither a clock nor a busy millisecond can repeat an id.
CREATE SEQUENCE shardwright.id_count;
CREATE SEQUENCE shardwright.id_offset MINVALUE 0;
CREATE SEQUENCE shardwright.id_generator MINVALUE 0 MAXVALUE 1023;
SELECT nextval('shardwright.id_count'), nextval('shardwright.id_offset');
GRANT SELECT ON shardwright.id_count, shardwright.id_offset, shardwright.id_generator TO app;
GRANT USAGE ON shardwright.id_count TO app;

-- Since 2026 began.
CREATE FUNCTION shardwright.id_millisecond(at timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN floor(date_part('epoch', at - '2026-01-01 00:00Z') * 1000 + 0.0004);

CREATE FUNCTION shardwright.id_clock() RETURNS bigint RETURN shardwright.id_millisecond(clock_timestamp());

CREATE FUNCTION shardwright.first_id_at(at timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN least(greatest(shardwright.id_millisecond(at), 0), 2199023255551) << 22;

CREATE FUNCTION shardwright.decode_id(id bigint, OUT at timestamptz, OUT generator integer, OUT sequence integer) IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT '2026-01-01 00:00Z'::timestamptz + (id >> 22) * interval '1ms', id >> 12 & 1023, id & 4095;
END;

CREATE FUNCTION shardwright.last_tick() RETURNS bigint
RETURN pg_sequence_last_value('shardwright.id_count') + pg_sequence_last_value('shardwright.id_offset');

-- Makes all later ticks greater than this one, by default the clock's. Only the operator may name one.
CREATE FUNCTION shardwright.skip_ids(tick bigint DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    tick := coalesce(CASE WHEN session_user = current_user THEN tick END, (shardwright.id_clock() << 12) - 1);
    -- One expression that never waits, so that no cancellation can come between the lock and its release. Rolling back
    -- a subtransaction would release it too, but Citus then calls on each of the transaction's workers.
    WHILE CASE WHEN NOT pg_try_advisory_lock(hashtext('shardwright ids'), 0) THEN true
               WHEN setval('shardwright.id_offset', greatest(pg_sequence_last_value('shardwright.id_offset'),
                                                             tick - pg_sequence_last_value('shardwright.id_count'))) >= 0
               THEN NOT pg_advisory_unlock(hashtext('shardwright ids'), 0) END
    LOOP
        PERFORM pg_sleep(0.001);
    END LOOP;
    RETURN tick;
END $$;

CREATE FUNCTION shardwright.next_id() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    generator bigint := pg_sequence_last_value('shardwright.id_generator');
    past bigint := (shardwright.id_clock() << 12) - 1;
    shift bigint;
    tick bigint;
BEGIN
    IF generator IS NULL THEN
        RAISE EXCEPTION 'this shard has no generator number yet: set snowflakeId in the DistributedTable, and wait until that is ready'
            USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    LOOP
        shift := pg_sequence_last_value('shardwright.id_offset');
        tick := shift + nextval('shardwright.id_count');
        IF tick <= past THEN
            past := shardwright.skip_ids();
        -- A count that was drawn while the offset changed could add up to another session's tick.
        ELSIF shift = pg_sequence_last_value('shardwright.id_offset') THEN
            RETURN (tick >> 12) * 4194304 + (generator << 12) + (tick & 4095);
        END IF;
    END LOOP;
END $$;
