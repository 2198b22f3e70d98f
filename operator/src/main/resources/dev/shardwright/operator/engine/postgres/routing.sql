-- How keys lead to shards, and shards to workers.

-- PostgreSQL's partition hash of one column, as an unsigned number: its seed, then its constant for combining columns.
CREATE FUNCTION shardwright.combined(hash bigint) RETURNS numeric IMMUTABLE PARALLEL SAFE
RETURN (hash::numeric + 5305509591434766563 + 18446744073709551616) % 18446744073709551616;
CREATE FUNCTION shardwright.hash_of(key bigint) RETURNS numeric IMMUTABLE PARALLEL SAFE
RETURN shardwright.combined(hashint8extended(key, 8816678312871386365));
CREATE FUNCTION shardwright.hash_of(key text) RETURNS numeric IMMUTABLE PARALLEL SAFE
RETURN shardwright.combined(hashtextextended(key, 8816678312871386365));
CREATE FUNCTION shardwright.hash_of(key uuid) RETURNS numeric IMMUTABLE PARALLEL SAFE
RETURN shardwright.combined(uuid_hash_extended(key, 8816678312871386365));

-- The SQL that says whether a shard takes a key. It calls only what is built in, so that it also serves as a row filter.
CREATE FUNCTION shardwright.test(shard shardwright.shard, key text) RETURNS text STABLE
RETURN CASE WHEN shard.keys IS NOT NULL THEN format('%s = ANY (%L)', key, shard.keys) ELSE (
    SELECT concat_ws(' AND ', 'true',
                     CASE WHEN shard.modulus IS NOT NULL THEN
                         format('satisfies_hash_partition(''shardwright.keys''::regclass, %s, %s, %s)', shard.modulus, shard.remainder, key) END,
                     ordered || ' >= ' || quote_literal(shard.lower_bound),
                     ordered || ' < ' || quote_literal(shard.upper_bound),
                     key || ' <> ALL (' || quote_literal(nullif(shard.excluded, '{}')) || ')')
    FROM shardwright.colocation_group, concat(key, CASE key_type WHEN 'text' THEN ' COLLATE "C"' END) AS ordered
    WHERE id = shard.colocation_group) END;

-- Makes shardwright.position_in_ID(key) and shard_in_ID(key), which are NULL for a key that fits no shard. Neither reads
-- a table, whose snapshot could be older than they are. Ranges have the first positions.
CREATE FUNCTION shardwright.create_locator(g shardwright.colocation_group) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ordered text := concat('key', CASE g.key_type WHEN 'text' THEN ' COLLATE "C"' END);
    finest integer := (SELECT max(modulus) FROM shardwright.shard WHERE colocation_group = g.id);
    by_value text;
    by_bounds text;
BEGIN
    -- A time has no one spelling to look up.
    SELECT CASE WHEN g.strategy = 'Range' THEN format('(%L::integer[])[array_position(%L::%s[], key)]', array_agg(position), array_agg(key), g.key_type)
                ELSE format('(%L::jsonb ->> key::text)::integer', jsonb_object_agg(key, position)) END
    INTO by_value FROM shardwright.shard, unnest(keys) key WHERE colocation_group = g.id HAVING count(*) > 0;
    SELECT CASE g.strategy
        WHEN 'Hash' THEN format('(%L::integer[])[shardwright.hash_of(key) %% %s + 1]', ARRAY(
            SELECT position FROM shardwright.shard, generate_series(remainder, finest - 1, modulus) rest WHERE colocation_group = g.id ORDER BY rest), finest)
        WHEN 'Range' THEN format(
            'CASE WHEN NOT coalesce(%1$s >= %2$L, false) THEN nullif(width_bucket(%1$s, %3$L::%4$s[]) - %5$s, -1) END',
            ordered, (array_agg(upper_bound ORDER BY position DESC))[1],
            array_remove(array_agg(lower_bound ORDER BY position), NULL), g.key_type, (count(lower_bound) = count(*))::integer)
        ELSE quote_nullable(min(position))
        END
    INTO by_bounds FROM shardwright.shard WHERE colocation_group = g.id AND keys IS NULL;
    EXECUTE format('CREATE OR REPLACE FUNCTION shardwright.position_in_%s(key %s) RETURNS integer IMMUTABLE PARALLEL SAFE
                    RETURN CASE WHEN key IS NOT NULL THEN coalesce(%s) END;
                    CREATE OR REPLACE FUNCTION shardwright.shard_in_%1$s(key %2$s) RETURNS text IMMUTABLE PARALLEL SAFE
                    RETURN CASE WHEN key IS NOT NULL THEN (%4$L::text[])[coalesce(%3$s) + 1] END',
                   g.id, g.key_type, concat_ws(', ', by_value, '(' || by_bounds || ')::integer'),
                   ARRAY(SELECT name FROM shardwright.shard WHERE colocation_group = g.id ORDER BY position));
END $$;

-- Reads values of shard keys, which are given by colocation group. See Key for what it returns.
CREATE FUNCTION shardwright.locate(asked jsonb) RETURNS TABLE (colocation_group text, value text, canonical text, point bigint)
LANGUAGE plpgsql SET timezone = 'UTC' SET datestyle = ISO AS $$
DECLARE
    g shardwright.colocation_group;
BEGIN
    FOR g IN SELECT * FROM shardwright.colocation_group WHERE state = 'live' AND asked -> name IS NOT NULL LOOP
        RETURN QUERY EXECUTE format(
            'WITH valid AS MATERIALIZED (SELECT value, value::%s AS key FROM jsonb_array_elements_text($2) value WHERE pg_input_is_valid(value, %1$L))
             SELECT $1, value, key::text, %s FROM valid', g.key_type,
            CASE WHEN g.strategy = 'Hash' THEN '((shardwright.hash_of(key) + 9223372036854775808) % 18446744073709551616 - 9223372036854775808)::bigint'
                 WHEN g.key_type = 'text' THEN 'dense_rank() OVER (ORDER BY key COLLATE "C")'
                 ELSE 'dense_rank() OVER (ORDER BY key)' END)
        USING g.name, asked -> g.name;
    END LOOP;
END $$;

CREATE FUNCTION shardwright.shard_for(distributed regclass, key text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    g record;
    shard text;
BEGIN
    SELECT id, key_type INTO g
    FROM shardwright.distributed_table t JOIN shardwright.colocation_group ON id = colocation_group WHERE t.name = distributed::text;
    IF NOT FOUND THEN
        RAISE EXCEPTION '% is not a distributed table', distributed USING ERRCODE = 'wrong_object_type';
    END IF;
    EXECUTE format('SELECT shardwright.shard_in_%s($1::%s)', g.id, g.key_type)
    INTO shard USING key;
    IF shard IS NULL THEN
        RAISE EXCEPTION 'no shard of % takes the key %', distributed, quote_nullable(key) USING ERRCODE = 'check_violation';
    END IF;
    RETURN shard;
END $$;

CREATE FUNCTION shardwright.shard_for(distributed regclass, key anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET datestyle = ISO
AS 'SELECT shardwright.shard_for(distributed, key::pg_catalog.text)';

-- For clients: a row for each shard, from one snapshot.
CREATE VIEW shardwright.shard_map AS
SELECT version, g.name AS colocation_group, strategy, key_type,
       ARRAY(SELECT name FROM shardwright.distributed_table WHERE colocation_group = g.id ORDER BY name) AS tables,
       shard.name AS shard, position, modulus, remainder, lower_bound, upper_bound, keys
FROM shardwright.map, shardwright.live_shard shard JOIN shardwright.colocation_group g ON g.id = shard.colocation_group;

CREATE VIEW shardwright.shard_map_json AS
SELECT jsonb_strip_nulls(jsonb_build_object(
    'version', version,
    'referenceTables', ARRAY(SELECT name FROM shardwright.reference_table WHERE committed ORDER BY name),
    'colocationGroups', ARRAY(
        SELECT jsonb_build_object(
            'name', name, 'strategy', strategy, 'keyType', key_type,
            'tables', ARRAY(SELECT jsonb_build_object('name', name, 'shardKey', shard_key)
                            FROM shardwright.distributed_table WHERE colocation_group = g.id ORDER BY name),
            'shards', ARRAY(SELECT jsonb_build_object(
                                'name', name, 'modulus', modulus, 'remainder', remainder,
                                'from', lower_bound, 'to', upper_bound, 'values', keys,
                                'default', CASE WHEN strategy = 'List' AND keys IS NULL THEN true END)
                            FROM shardwright.shard WHERE colocation_group = g.id ORDER BY position))
        FROM shardwright.colocation_group g WHERE state = 'live' ORDER BY id))) AS map
FROM shardwright.map;

CREATE VIEW shardwright.pooler AS
SELECT DISTINCT application_name AS address FROM pg_stat_activity WHERE usename = 'shardwright_pooler';

-- PgBouncer's [databases]. The main pools of a worker's shards share two thirds of its connections. The other pools
-- are for migrations and for the coordinator, which seldom use many shards at full width.
CREATE FUNCTION shardwright.routes(poolers bigint) RETURNS text STABLE
RETURN (
    SELECT concat_ws(E'\n',
        format('app = host=%s dbname=app pool_mode=session pool_size=%s', coordinator || host_suffix, greatest(share / poolers, 5)),
        (SELECT string_agg(format(
                    E'%1$s = %2$s pool_size=%3$s\n%1$s_session = %2$s pool_size=4 pool_mode=session\n'
                    -- postgres_fdw sets these once, for what it takes to be its own session.
                    '%1$s_read = %2$s pool_size=4 connect_query=''SET search_path = pg_catalog; SET extra_float_digits = 3''',
                    name,
                    format('host=%s dbname=%s', worker || host_suffix, database),
                    least(greatest(share / poolers / neighbours, 1), 50)),
                E'\n' ORDER BY name)
         FROM (SELECT *, count(*) OVER (PARTITION BY worker) AS neighbours FROM shardwright.live_shard) shards))
    FROM shardwright.map, (SELECT current_setting('max_connections')::integer * 2 / 3 AS share) connections);

-- It has no foreign tables, and only keeps the application's password where no dump finds it.
CREATE SERVER shardwright FOREIGN DATA WRAPPER postgres_fdw;
CREATE USER MAPPING FOR app SERVER shardwright OPTIONS (password '');

CREATE FUNCTION shardwright.password() RETURNS text STABLE
RETURN (SELECT option_value FROM pg_user_mappings, pg_options_to_table(umoptions) WHERE srvname = 'shardwright' AND option_name = 'password');

CREATE FUNCTION shardwright.store_password(password text) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    server name;
BEGIN
    FOR server IN SELECT srvname FROM pg_user_mappings WHERE usename = 'app' AND srvname ~ '^shardwright( |$)' LOOP
        EXECUTE format('ALTER USER MAPPING FOR app SERVER %I OPTIONS (SET password %L)', server, password);
    END LOOP;
    UPDATE shardwright.map SET routes = routes + 1;
END $$;

-- Returns a row as soon as this session's last one is out of date, and none after five seconds.
CREATE FUNCTION shardwright.await_routes() RETURNS TABLE (databases text, password text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    poolers bigint := greatest((SELECT count(*) FROM shardwright.pooler), 2);
    state text;
BEGIN
    WHILE clock_timestamp() < statement_timestamp() + interval '5s' LOOP
        state := (SELECT routes || ' ' || poolers FROM shardwright.map);
        IF state <> coalesce(current_setting('shardwright.routes_sent', true), '') THEN
            PERFORM set_config('shardwright.routes_sent', state, false);
            RETURN QUERY SELECT shardwright.routes(poolers), shardwright.password();
            PERFORM shardwright.confirm_routes();
            RETURN;
        END IF;
        -- Clients wait for this during a cutover.
        PERFORM pg_sleep(CASE WHEN EXISTS (SELECT FROM shardwright.move WHERE NOT settled AND stage IN ('comparing', 'switching'))
                              THEN 0.004 ELSE 0.1 END);
    END LOOP;
END $$;
