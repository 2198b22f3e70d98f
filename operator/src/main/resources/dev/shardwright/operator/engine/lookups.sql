-- Global indexes on the coordinator. Each is a distributed table of entries: a value's digest, and a shard key.

-- An entry has the stamp that was drawn after its row was last seen, and is removed only by one drawn before its row
-- was missed. So no late or repeated write, not even a deposed operator's, can remove an entry that a row needs.
CREATE SEQUENCE shardwright.stamp;

CREATE TABLE shardwright.global_index (
    id         bigint PRIMARY KEY DEFAULT nextval('shardwright.stamp'),
    name       text NOT NULL UNIQUE,
    -- A Definition, as JSON.
    definition jsonb NOT NULL,
    max_lag    interval NOT NULL,
    state      text NOT NULL DEFAULT 'Installing' CHECK (state IN ('Installing', 'Filling', 'Live', 'Lost')),
    -- The stamp of the fill that is under way; and whether one is due, since rows have gone unseen.
    fill       bigint,
    stale      boolean NOT NULL DEFAULT true
);

-- How far that fill has come. A shard group that is split or merged is read again.
CREATE TABLE shardwright.filled (
    index       bigint REFERENCES shardwright.global_index ON DELETE CASCADE,
    shard_group text,
    -- None once it has been read to its end.
    next_key    text,
    PRIMARY KEY (index, shard_group)
);

-- In each round, the relay makes the entries that every outbox asks for. A restart forgets these, and so no index is used until the next one.
CREATE UNLOGGED SEQUENCE shardwright.round_begun;
CREATE UNLOGGED SEQUENCE shardwright.round_ended;
-- The millisecond at which the last whole round began.
CREATE UNLOGGED SEQUENCE shardwright.round_time;

CREATE FUNCTION shardwright.index_lag() RETURNS interval
RETURN (shardwright.id_clock() - pg_sequence_last_value('shardwright.round_time')) * interval '1ms';

-- The relay holds a round's lock from before anybody can wait for it until it has ended. Those who wait share lock -1.
CREATE FUNCTION shardwright.round_lock(round bigint) RETURNS bigint IMMUTABLE
RETURN (hashtext('shardwright round')::bigint << 32) + round % 2147483648 + 1;

-- Begins a round so long after this session's last one began, or as soon as somebody waits.
CREATE FUNCTION shardwright.begin_round(period_milliseconds integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    round bigint := coalesce(pg_sequence_last_value('shardwright.round_begun'), 0);
    last_began bigint := nullif(current_setting('shardwright.round_began', true), '');
BEGIN
    IF last_began IS NULL THEN
        PERFORM pg_advisory_lock(shardwright.round_lock(round + 1));
    ELSE
        FOR nap IN 1 .. (period_milliseconds - least(abs(shardwright.id_clock() - last_began), period_milliseconds)) / 5 LOOP
            EXIT WHEN NOT (pg_try_advisory_lock(shardwright.round_lock(-1)) AND pg_advisory_unlock(shardwright.round_lock(-1)));
            PERFORM pg_sleep(0.005);
        END LOOP;
    END IF;
    PERFORM pg_advisory_lock(shardwright.round_lock(round + 2));
    PERFORM set_config('shardwright.round_began', shardwright.id_clock()::text, false), setval('shardwright.round_begun', round + 1);
END $$;

CREATE FUNCTION shardwright.end_round() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM setval('shardwright.round_time', current_setting('shardwright.round_began')::bigint);
    PERFORM pg_advisory_unlock(shardwright.round_lock(setval('shardwright.round_ended', currval('shardwright.round_begun'))));
END $$;

-- Whether the indexes have, after a short wait, all that was committed before the call. No clock decides that.
CREATE FUNCTION shardwright.await_indexes() RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '1s' AS $$
DECLARE
    needed bigint := pg_sequence_last_value('shardwright.round_begun') + 1;
BEGIN
    IF shardwright.index_lag() < '3s' THEN
        BEGIN
            PERFORM pg_advisory_xact_lock_shared(shardwright.round_lock(-1)), pg_advisory_xact_lock_shared(shardwright.round_lock(needed));
            -- To let go of both.
            RAISE lock_not_available;
        EXCEPTION WHEN lock_not_available THEN
            RETURN coalesce(pg_sequence_last_value('shardwright.round_ended') >= needed, false);
        END;
    END IF;
    RETURN false;
END $$;

-- For clients. A caller that does not wait may use an index for as long as its slack.
CREATE VIEW shardwright.live_index AS
SELECT id, definition ->> 'table' AS indexed_table, definition ->> 'column' AS indexed_column, definition ->> 'type' AS value_type,
       definition ->> 'shardKey' AS shard_key, definition ->> 'keyType' AS key_type, definition ->> 'entries' AS entries,
       max_lag - shardwright.index_lag() AS slack
FROM shardwright.global_index WHERE state = 'Live';

-- Whether this transaction may read an index. In postgres_fdw, and above READ COMMITTED, its first reading's snapshot lasts.
CREATE FUNCTION shardwright.may_read(index shardwright.live_index, wait boolean) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    memo text := 'shardwright.index_' || index.id;
    good_until bigint := nullif(current_setting(memo, true), '');
    isolated boolean := current_setting('transaction_isolation') <> 'read committed';
BEGIN
    IF good_until IS NOT NULL THEN
        IF isolated OR EXISTS (SELECT FROM pg_catalog.pg_foreign_server WHERE srvname = 'shardwright') THEN
            RETURN NOT wait AND shardwright.id_clock() < good_until;
        END IF;
    END IF;
    IF wait THEN
        IF isolated OR NOT shardwright.await_indexes() THEN
            RETURN false;
        ELSIF NOT EXISTS (SELECT FROM shardwright.live_index WHERE id = index.id) THEN
            RETURN false;
        END IF;
    ELSIF (index.slack > CASE WHEN isolated THEN clock_timestamp() - now() ELSE '0s' END) IS NOT TRUE THEN
        RETURN false;
    END IF;
    RETURN set_config(memo, shardwright.id_millisecond(now() + coalesce(index.slack, '0s'))::text, true) IS NOT NULL;
END $$;

-- The rows of a table, given as NULL::table, that have a value in a column.
CREATE FUNCTION shardwright.lookup(of_table anyelement, by_column text, value anycompatible, wait boolean DEFAULT true)
RETURNS SETOF anyelement LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT * FROM %s WHERE %I = %L', pg_typeof(of_table), by_column, value);
    index shardwright.live_index;
    keys text[] := '{}';
    key text;
BEGIN
    SELECT * INTO index FROM shardwright.live_index WHERE indexed_column = by_column AND to_regtype(indexed_table) = pg_typeof(of_table) LIMIT 1;
    IF FOUND AND shardwright.may_read(index, coalesce(wait, true)) THEN
        FOR key IN EXECUTE format('SELECT key FROM %s WHERE digest = %L LIMIT 1001', index.entries, shardwright.digest(
            CASE index.value_type WHEN 'bigint' THEN value::text::bigint::text WHEN 'uuid' THEN value::text::uuid::text ELSE value::text END))
        LOOP
            keys := keys || key;
        END LOOP;
        IF keys = '{}' THEN
            RETURN;
        END IF;
        -- So many keys are on most shards anyway.
        query := query || CASE WHEN cardinality(keys) = 1 THEN format(' AND %I = %L', index.shard_key, keys[1])
                               WHEN cardinality(keys) <= 1000 THEN format(' AND %I = ANY (%L)', index.shard_key, keys)
                               ELSE '' END;
    END IF;
    RETURN QUERY EXECUTE query;
END $$;

GRANT SELECT ON ALL TABLES IN SCHEMA shardwright TO app;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA shardwright TO app;
