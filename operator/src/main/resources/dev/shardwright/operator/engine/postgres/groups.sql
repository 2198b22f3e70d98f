-- New colocation groups, and the coordinator's read-only view of their tables.
CREATE SCHEMA shardwright_shards;

CREATE FUNCTION shardwright.canonical(key text, key_type text) RETURNS text LANGUAGE plpgsql SET timezone = 'UTC' SET datestyle = ISO AS $$
BEGIN
    EXECUTE format('SELECT $1::%s::text', key_type) INTO key USING key;
    RETURN key;
END $$;

CREATE FUNCTION shardwright.check_bounds(g shardwright.colocation_group) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    wrong text;
BEGIN
    EXECUTE format('SELECT format(''the range from %%s to %%s does not ascend, so it overlaps its neighbours'', lower_bound, upper_bound)
                    FROM shardwright.shard WHERE colocation_group = $1 AND (lower_bound COLLATE "C")::%1$s >= upper_bound::%1$s', g.key_type)
    INTO wrong USING g.id;
    wrong := coalesce(wrong, (
        SELECT format('the key %s is listed twice', key) FROM shardwright.shard, unnest(keys) key
        WHERE colocation_group = g.id GROUP BY key HAVING count(*) > 1 LIMIT 1));
    IF wrong IS NOT NULL THEN
        RAISE EXCEPTION '%: correct the bounds', wrong;
    END IF;
END $$;

-- A server for each shard, and through the pooler, so that no transaction reads a shard where it no longer is.
CREATE FUNCTION shardwright.create_server(shard text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT format(
        'CREATE SERVER %I FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, dbname %L, sslmode ''verify-full'', sslrootcert %L,
             connect_timeout ''10'', async_capable ''on'', parallel_commit ''on'', parallel_abort ''on'', fetch_size ''1000'');
         CREATE USER MAPPING FOR app SERVER %1$I OPTIONS (user ''app'', password %5$L)',
        'shardwright ' || shard, service || host_suffix, shard || '_read', tls_directory || '/ca.crt', shardwright.password())
        FROM shardwright.map);
END $$;

CREATE FUNCTION shardwright.drop_server(shard text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT concat(string_agg(format('DROP FOREIGN TABLE %s;', ftrelid::regclass), ''),
                           format('DROP USER MAPPING FOR app SERVER %1$I; DROP SERVER %1$I', 'shardwright ' || shard))
             FROM pg_foreign_table JOIN pg_foreign_server ON oid = ftserver WHERE srvname = 'shardwright ' || shard);
END $$;

-- Deals each shard to one of its homes, starting with the one that has fewest. The partitioning is a Partitioning, as JSON.
CREATE FUNCTION shardwright.create_group(first_table text, key_type text, partitioning jsonb) RETURNS bigint
LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    serial bigint := nextval('shardwright.serial');
    stem text := coalesce(substring(regexp_replace(lower((parse_ident(first_table))[2] COLLATE "C"), '[^a-z0-9]+', '_', 'g') FROM '[a-z].{0,23}'), 'shard');
    shards integer := partitioning -> 'shards';
    g shardwright.colocation_group;
    home text;
BEGIN
    INSERT INTO shardwright.colocation_group (id, name, prefix, strategy, key_type, numbered)
    SELECT serial,
           first_table || CASE WHEN bool_or(name = first_table AND state <> 'dropped') THEN '#' || serial ELSE '' END,
           stem || CASE WHEN bool_or(prefix = stem) THEN '_g' || serial ELSE '' END,
           partitioning ->> 'strategy', create_group.key_type, shards
    FROM shardwright.colocation_group
    RETURNING * INTO g;

    FOR n IN 0 .. shards - 1 LOOP
        SELECT member.name INTO home FROM shardwright.member LEFT JOIN shardwright.shard ON worker = member.name
        WHERE takes_new_shards AND coalesce(partitioning -> 'homes' -> n, partitioning -> 'homes' -> 0) @> to_jsonb(member.name)
        GROUP BY member.name ORDER BY count(*) FILTER (WHERE colocation_group = g.id), count(worker), member.name LIMIT 1;
        IF home IS NULL THEN
            RAISE EXCEPTION 'no worker of its pools takes shards yet' USING ERRCODE = 'lock_not_available';
        END IF;
        INSERT INTO shardwright.shard (name, colocation_group, number, position, lane, worker, database, modulus, remainder, lower_bound, upper_bound, keys)
        SELECT g.prefix || '_' || n, g.id, n, n, n, home, format('%s_%s_v%s', g.prefix, n, serial),
               CASE g.strategy WHEN 'Hash' THEN shards END,
               CASE g.strategy WHEN 'Hash' THEN n END,
               shardwright.canonical(partitioning -> 'ranges' -> n ->> 'from', key_type),
               shardwright.canonical(partitioning -> 'ranges' -> n ->> 'to', key_type),
               (SELECT array_agg(shardwright.canonical(key, key_type)) FROM jsonb_array_elements_text(partitioning -> 'lists' -> n -> 'values') key);
        INSERT INTO shardwright.lane VALUES (g.id, n, g.prefix || '_' || n);
        PERFORM shardwright.create_server(g.prefix || '_' || n);
    END LOOP;
    UPDATE shardwright.shard SET excluded = ARRAY(SELECT unnest(keys) FROM shardwright.shard WHERE colocation_group = g.id)
    WHERE colocation_group = g.id AND keys IS NULL AND g.strategy = 'List';
    PERFORM shardwright.check_bounds(g);
    PERFORM shardwright.create_locator(g);
    RETURN g.id;
END $$;

-- Once its databases are gone.
CREATE FUNCTION shardwright.forget_group(group_id bigint) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    shard text;
BEGIN
    FOR shard IN DELETE FROM shardwright.shard WHERE colocation_group = group_id RETURNING name LOOP
        PERFORM shardwright.drop_server(shard);
    END LOOP;
    PERFORM shardwright.free_generator(group_id || '/' || lane) FROM shardwright.lane WHERE colocation_group = group_id;
    DELETE FROM shardwright.lane WHERE colocation_group = group_id;
    EXECUTE format('DROP FUNCTION shardwright.position_in_%s, shardwright.shard_in_%1$s', group_id);
    DELETE FROM shardwright.colocation_group WHERE id = group_id AND state = 'pending';
    UPDATE shardwright.colocation_group SET state = 'dropped', tables = '[]' WHERE id = group_id;
END $$;

CREATE FUNCTION shardwright.column_definitions(columns jsonb) RETURNS SETOF text
BEGIN ATOMIC
    SELECT format('%I %s', value ->> 'name', value ->> 'definition') FROM jsonb_array_elements(columns);
END;

-- A view is partitioned by list, for the shards that name their keys. Its default partition has the others.
CREATE FUNCTION shardwright.attach(t shardwright.distributed_table, shard shardwright.shard) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parts text[] := parse_ident(t.name);
    bounded regclass := (SELECT nullif(partdefid, 0) FROM pg_partitioned_table WHERE partrelid = t.name::regclass AND shard.keys IS NULL);
BEGIN
    -- The application owns it only so that its DDL gets as far as our refusal, which says what to do.
    EXECUTE format(
        'CREATE FOREIGN TABLE shardwright_shards.%I PARTITION OF %s %s SERVER %I OPTIONS (schema_name %L, table_name %L);
         ALTER FOREIGN TABLE shardwright_shards.%1$I OWNER TO app;
         REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON shardwright_shards.%1$I FROM app',
        concat_ws('_', shard.name, nextval('shardwright.serial'), parts[2])::name, coalesce(bounded::text, t.name),
        CASE WHEN shard.keys IS NOT NULL THEN format('FOR VALUES IN (%s)', (SELECT string_agg(quote_literal(key), ', ') FROM unnest(shard.keys) key))
             WHEN bounded IS NULL THEN 'DEFAULT'
             WHEN shard.modulus IS NOT NULL THEN format('FOR VALUES WITH (MODULUS %s, REMAINDER %s)', shard.modulus, shard.remainder)
             ELSE format('FOR VALUES FROM (%s) TO (%s)', coalesce(quote_literal(shard.lower_bound), 'MINVALUE'), coalesce(quote_literal(shard.upper_bound), 'MAXVALUE'))
        END,
        'shardwright ' || shard.name, parts[1], parts[2]);
END $$;

-- Bounds are cast to the key's type, and a domain would run the application's checks as superuser.
CREATE FUNCTION shardwright.create_view(t shardwright.distributed_table) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    parts text[] := parse_ident(t.name);
    strategy text := (SELECT strategy FROM shardwright.colocation_group WHERE id = t.colocation_group);
BEGIN
    IF NOT EXISTS (SELECT FROM jsonb_array_elements(t.columns) key, to_regtype(split_part(key ->> 'type', ' COLLATE ', 1)) AS type
                   WHERE key ->> 'name' = t.shard_key AND type::oid < 10000) THEN
        RAISE EXCEPTION 'the shard key of % has to keep a built-in type', t.name;
    END IF;
    IF to_regnamespace(quote_ident(parts[1])) IS NULL THEN
        EXECUTE format('CREATE SCHEMA %I AUTHORIZATION app', parts[1]);
    END IF;
    EXECUTE format(
        'CREATE TABLE %s (%s) PARTITION BY LIST (%I);
         ALTER TABLE %1$s OWNER TO app;
         CREATE TRIGGER shardwright_view BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %1$s EXECUTE FUNCTION shardwright.refuse_write(%1$L)',
        t.name, (SELECT string_agg(definition, ', ') FROM shardwright.column_definitions(t.columns) definition), t.shard_key);
    IF strategy <> 'List' THEN
        EXECUTE format(
            'CREATE TABLE shardwright_shards.%I PARTITION OF %s DEFAULT PARTITION BY %s (%I);
             ALTER TABLE shardwright_shards.%1$I OWNER TO app;
             REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON shardwright_shards.%1$I FROM app',
            concat_ws('_', 'bounded', nextval('shardwright.serial'), parts[2])::name, t.name, strategy, t.shard_key);
    END IF;
    PERFORM shardwright.attach(t, shard) FROM shardwright.shard WHERE colocation_group = t.colocation_group;
END $$;

-- Brings the view of one table up to date.
CREATE FUNCTION shardwright.show_table(t shardwright.distributed_table) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    shown shardwright.distributed_table := (SELECT known FROM shardwright.distributed_table known WHERE name = t.name);
    changes text;
BEGIN
    IF shown.name IS NULL THEN
        PERFORM shardwright.create_view(t);
        UPDATE shardwright.map SET version = version + 1;
    ELSIF shown.colocation_group <> t.colocation_group THEN
        RAISE EXCEPTION '% is the name of a table in another colocation group too', t.name;
    ELSIF (shown.columns, shown.shard_key) <> (t.columns, t.shard_key) THEN
        BEGIN
            EXECUTE 'DROP TABLE ' || t.name;
            PERFORM shardwright.create_view(t);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            -- Second best, since a column that has changed ends up last.
            SELECT string_agg(change, ', ') INTO changes FROM (
                SELECT format('DROP COLUMN %I', value ->> 'name') FROM jsonb_array_elements(shown.columns) WHERE NOT t.columns @> jsonb_build_array(value)
                UNION ALL
                SELECT 'ADD COLUMN ' || shardwright.column_definitions(jsonb_build_array(value))
                FROM jsonb_array_elements(t.columns) WHERE NOT shown.columns @> jsonb_build_array(value)
            ) AS changes (change);
            EXECUTE coalesce('ALTER TABLE ' || t.name || ' ' || changes, 'SELECT');
        END;
    END IF;
    DELETE FROM shardwright.distributed_table WHERE name = t.name;
    INSERT INTO shardwright.distributed_table SELECT t.*;
END $$;

-- Makes the views those of the tables, as in a Schema, that a group's shards agree on.
CREATE FUNCTION shardwright.show_group(group_id bigint, agreed jsonb) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    gone text;
BEGIN
    FOR gone IN DELETE FROM shardwright.distributed_table
                WHERE colocation_group = group_id AND NOT agreed @> jsonb_build_array(jsonb_build_object('id', name, 'spread', 'Distributed'))
                RETURNING name LOOP
        EXECUTE 'DROP TABLE ' || gone;
        UPDATE shardwright.map SET version = version + 1;
    END LOOP;
    PERFORM shardwright.show_table((t ->> 'id', group_id, t ->> 'shardKey', t -> 'columns', t ->> 'obstacle', t -> 'idColumns'))
    FROM jsonb_array_elements(agreed) t WHERE t ->> 'spread' = 'Distributed';
    UPDATE shardwright.colocation_group SET tables = agreed WHERE id = group_id;
    IF NOT jsonb_path_exists(agreed, '$[*] ? (@.spread != "Reference")') THEN
        UPDATE shardwright.colocation_group SET state = 'emptied' WHERE id = group_id;
        UPDATE shardwright.map SET version = version + 1, routes = routes + 1;
    END IF;
END $$;

-- A distribution's commit point. The application's role calls it, since the same transaction drops its tables.
CREATE FUNCTION shardwright.commit_distribution() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET event_triggers = off AS $$
DECLARE
    d shardwright.distribution;
    reference text;
BEGIN
    UPDATE shardwright.distribution SET committed = true WHERE transaction_id = pg_current_xact_id() AND NOT committed RETURNING * INTO d;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'this distribution was given up' USING ERRCODE = 'query_canceled';
    END IF;
    UPDATE shardwright.colocation_group SET state = 'live'
    WHERE id IN (SELECT colocation_group FROM jsonb_populate_recordset(NULL::shardwright.distributed_table, d.tables));
    PERFORM shardwright.show_table(t) FROM jsonb_populate_recordset(NULL::shardwright.distributed_table, d.tables) t;
    FOREACH reference IN ARRAY d.reference_tables LOOP
        EXECUTE format(
            'CREATE TRIGGER shardwright_children AFTER UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION shardwright.keep_children(%1$L);
             CREATE TRIGGER shardwright_truncate BEFORE TRUNCATE ON %1$s EXECUTE FUNCTION shardwright.refuse_write(%1$L)', reference);
    END LOOP;
    UPDATE shardwright.map SET version = version + 1, routes = routes + 1, copied = ARRAY(SELECT name FROM shardwright.reference_table ORDER BY 1);
END $$;

-- DDL on a view would succeed without reaching the shards.
CREATE FUNCTION shardwright.keep_views() RETURNS event_trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    harmed text;
BEGIN
    SELECT name INTO harmed FROM shardwright.distributed_table, to_regclass(name) AS view
    WHERE view IS NULL OR EXISTS (
        SELECT FROM pg_event_trigger_ddl_commands() command
        WHERE command_tag <> 'COMMENT'
          AND (command.classid = 'pg_class'::regclass AND pg_partition_root(command.objid) = view
               OR (command.classid, command.objid) IN (SELECT classid, objid FROM pg_depend WHERE refobjid = view AND deptype = 'a')));
    IF harmed IS NOT NULL THEN
        RAISE EXCEPTION '% is distributed, so the coordinator has only a view of it: change it on its shards, with kubectl shard exec', harmed
            USING ERRCODE = 'wrong_object_type';
    END IF;
    SELECT format('%s of %s', name, child) INTO harmed FROM shardwright.reference_key WHERE to_regclass(referenced) IS NULL;
    IF harmed IS NOT NULL THEN
        RAISE EXCEPTION 'the foreign key % needs this reference table: drop that on the shards first', harmed
            USING ERRCODE = 'dependent_objects_still_exist';
    END IF;
END $$;

-- Once workers have been given up. The lanes that their shards kept get no keeper, and so are never drawn from again.
CREATE FUNCTION shardwright.write_off(workers text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    nowhere jsonb := (SELECT jsonb_build_object('worker', coordinator) FROM shardwright.map);
BEGIN
    UPDATE shardwright.lane SET keeper = '' WHERE keeper IN (SELECT name FROM shardwright.shard WHERE worker = ANY (workers));
    -- Moves are settled as ever, but look for their lost sides on the coordinator, and find nothing to undo there.
    -- A target that has been switched to is never dropped, only connected to.
    UPDATE shardwright.move SET
        sources = ARRAY(SELECT jsonb_populate_record(s, CASE WHEN worker = ANY (workers) THEN nowhere ELSE '{}' END) FROM unnest(sources) s),
        targets = ARRAY(SELECT jsonb_populate_record(t, CASE WHEN worker <> ALL (workers) THEN '{}'
                                                             WHEN stage = 'switched' THEN nowhere || '{"database": "postgres"}'
                                                             ELSE nowhere END) FROM unnest(targets) t)
    WHERE NOT settled;
END $$;

-- Gives a lost shard a spare lane, unless it has one. Returns false if none is spare.
CREATE FUNCTION shardwright.leave_lost_lane(lost text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE shardwright.shard s SET lane = coalesce((
        SELECT min(lane) FROM shardwright.lane
        WHERE colocation_group = s.colocation_group AND keeper <> '' AND lane = ANY (shardwright.spare_lanes(s.colocation_group, '{}'))), lane)
    WHERE name = lost AND (colocation_group, lane) IN (SELECT colocation_group, lane FROM shardwright.lane WHERE keeper = '');
    RETURN (SELECT keeper <> '' FROM shardwright.shard JOIN shardwright.lane USING (colocation_group, lane) WHERE name = lost);
END $$;

-- The commit point of abandoning workers. The replacements are Shards, as JSON.
CREATE FUNCTION shardwright.abandon(workers text[], replacements jsonb) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    extinct bigint;
BEGIN
    UPDATE shardwright.shard SET worker = made.worker, database = made.database, stamp = NULL
    FROM jsonb_to_recordset(replacements) AS made (name text, worker text, database text) WHERE shard.name = made.name;
    UPDATE shardwright.lane SET keeper = name FROM shardwright.shard
    WHERE (shard.colocation_group, shard.lane) = (lane.colocation_group, lane.lane) AND replacements @> jsonb_build_array(jsonb_build_object('name', name));
    PERFORM shardwright.free_generator(colocation_group || '/' || lane) FROM shardwright.lane WHERE keeper = '';
    -- With no shard left, a group's schema is lost too.
    FOR extinct IN SELECT colocation_group FROM shardwright.live_shard GROUP BY 1 HAVING bool_and(worker = ANY (workers)) LOOP
        UPDATE shardwright.global_index SET state = 'Lost' FROM shardwright.distributed_table t
        WHERE colocation_group = extinct AND t.name IN (definition ->> 'table', definition ->> 'entries');
        DELETE FROM shardwright.reference_key WHERE colocation_group = extinct;
        PERFORM shardwright.show_group(extinct, '[]');
        PERFORM shardwright.forget_group(extinct);
    END LOOP;
    -- The shards of groups that are about to be dropped are taken to be gone already, wherever they are looked for.
    UPDATE shardwright.shard SET worker = (SELECT min(name) FROM shardwright.member WHERE name <> ALL (workers))
    WHERE worker = ANY (workers) AND name NOT IN (SELECT name FROM shardwright.live_shard);
    DELETE FROM shardwright.member WHERE name = ANY (workers);
    UPDATE shardwright.map SET routes = routes + 1;
END $$;
