-- The schema shardwright in a shard's database, in the same format version as catalog.sql.
CREATE TABLE shardwright.shard (
    name    text PRIMARY KEY,
    -- Of every so many steps of a sequence, this shard takes the one in its lane.
    lane    integer NOT NULL,
    lanes   integer NOT NULL,
    -- A map older than this lacks a shard for new keys, although every name in it may still answer.
    least_map bigint NOT NULL DEFAULT 0,
    -- The move that has frozen the schema; and the tables whose replica identity it has widened, with what that was.
    move    bigint,
    widened jsonb NOT NULL DEFAULT '{}'
);

-- A row that has reached a move's target proves that everything before it has.
CREATE TABLE shardwright.marker (id uuid PRIMARY KEY DEFAULT gen_random_uuid());

-- The key's type and the test are this shard's. Tables check it through this function, so all shards' schemas are alike.
CREATE FUNCTION shardwright.set_bounds(key_type text, test text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TABLE shardwright.keys (key %1$s) PARTITION BY HASH (key);
                    CREATE FUNCTION shardwright.holds(key %1$s) RETURNS boolean IMMUTABLE PARALLEL SAFE RETURN key IS NOT NULL AND %s',
                   key_type, test);
END $$;

-- For an id that is the shard key: the next that this shard takes.
CREATE FUNCTION shardwright.next_own_id() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    id bigint;
BEGIN
    FOR attempt IN 1 .. 20000 LOOP
        id := shardwright.next_id();
        IF shardwright.holds(id) THEN
            RETURN id;
        END IF;
    END LOOP;
    RAISE EXCEPTION 'new ids belong to other shards: get one from the router, or from shardwright.next_id(), and send the row to its shard'
        USING ERRCODE = 'check_violation';
END $$;

-- The database's comment is its last DDL transaction. One query to a worker reads that for all of its shards.
CREATE FUNCTION shardwright.stamp() RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
BEGIN
    EXECUTE format('COMMENT ON DATABASE %I IS %L', current_database(), pg_current_xact_id());
END $$;

CREATE VIEW shardwright.copy AS SELECT tgrelid::regclass AS relid FROM pg_trigger WHERE tgname = 'shardwright_copy';

-- Replication skips foreign keys. These have to act, or a deleted reference row would leave orphans.
CREATE FUNCTION shardwright.enforce_references() RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT format('ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %I', tgrelid::regclass, tgname)
        FROM pg_trigger JOIN pg_constraint ON pg_constraint.oid = tgconstraint JOIN pg_proc ON pg_proc.oid = tgfoid
        WHERE contype = 'f' AND tgenabled = 'O' AND proname ~ '^RI_FKey_(?!check)' AND conrelid NOT IN (SELECT relid FROM shardwright.copy)
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;

-- Replication cannot defer a trigger, and fails if a foreign key asks it to.
CREATE FUNCTION shardwright.check_at_once() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SET CONSTRAINTS ALL IMMEDIATE;
    RETURN CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END;
END $$;

-- Nothing replicates what ALTER TABLE fills a new column with, so it has to come out the same on every copy.
CREATE FUNCTION shardwright.keep_copies_alike() RETURNS event_trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_EVENT = 'table_rewrite' THEN
        PERFORM FROM shardwright.copy
        WHERE relid = pg_event_trigger_table_rewrite_oid() AND pg_event_trigger_table_rewrite_reason() & 2 <> 0
          AND (SELECT attgenerated = '' FROM pg_attribute WHERE attrelid = relid ORDER BY attnum DESC LIMIT 1);
    ELSE
        PERFORM FROM shardwright.copy JOIN pg_attribute ON attrelid = relid JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE atthasmissing AND (adbin::text ~ 'SQLVALUEFUNCTION' OR EXISTS (
            SELECT FROM regexp_matches(adbin::text, 'funcid (\d+)', 'g') called JOIN pg_proc ON oid = called[1]::oid WHERE provolatile <> 'i'));
    END IF;
    IF FOUND THEN
        RAISE EXCEPTION 'this default would fill each copy of the reference table with other values'
            USING HINT = 'Add the column without it. Then set the default, and fill the column, on the coordinator.';
    END IF;
END $$;

-- The application's settings, each as name=value, for its sessions in this database.
CREATE FUNCTION shardwright.adopt_settings(settings text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    setting text;
BEGIN
    FOREACH setting IN ARRAY settings LOOP
        -- By way of the session, because lists such as search_path have no other exact spelling.
        PERFORM pg_catalog.set_config(pg_catalog.split_part(setting, '=', 1), pg_catalog.regexp_replace(setting, '^[^=]*=', ''), true);
        EXECUTE pg_catalog.format('ALTER ROLE app IN DATABASE %I SET %I FROM CURRENT', pg_catalog.current_database(), pg_catalog.split_part(setting, '=', 1));
    END LOOP;
END $$;

CREATE FUNCTION shardwright.next_value(sequence regclass) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
    upcoming numeric;
BEGIN
    EXECUTE format('SELECT last_value + is_called::integer * seqincrement::numeric FROM %s, pg_sequence WHERE seqrelid = $1', sequence)
    INTO upcoming USING sequence;
    RETURN upcoming;
END $$;

-- As the last two arguments of setval.
CREATE FUNCTION shardwright.sequence_state(sequence regclass) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    state text;
BEGIN
    EXECUTE format('SELECT last_value || '', '' || is_called FROM %s', sequence) INTO state;
    RETURN state;
END $$;

-- Skips, also for any later RESTART, the values that were given out before a table was distributed.
CREATE FUNCTION shardwright.skip_to(sequence regclass, unused bigint) RETURNS void LANGUAGE plpgsql STRICT AS $$
BEGIN
    IF (SELECT (unused - shardwright.next_value(sequence)) * sign(seqincrement) > 0 FROM pg_sequence WHERE seqrelid = sequence) THEN
        EXECUTE format('ALTER SEQUENCE %s START %s RESTART', sequence, unused);
    END IF;
END $$;

-- The first value from this one on that is this shard's, for a sequence that was meant to count in these steps.
CREATE FUNCTION shardwright.in_lane(value numeric, step bigint) RETURNS numeric
RETURN (SELECT value + step * (((lane - floor(value / abs(step))) * sign(step::numeric) % lanes + lanes) % lanes) FROM shardwright.shard);

CREATE FUNCTION shardwright.keep_in_lane(sequence regclass, is_new boolean) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    s record;
    step bigint;
BEGIN
    SELECT seqstart, seqincrement, lanes, shardwright.next_value(sequence) AS upcoming INTO s
    FROM pg_sequence, shardwright.shard WHERE seqrelid = sequence;
    IF is_new AND s.upcoming <> s.seqstart THEN
        RAISE EXCEPTION 'filling existing rows from the new sequence % would give every shard the same values', sequence
            USING HINT = 'Create the sequence first, or add the column without a default and then fill it.';
    ELSIF NOT is_new AND s.seqincrement % s.lanes <> 0 THEN
        RAISE EXCEPTION 'the sequence % would then give values that belong to other shards', sequence
            USING HINT = format('Its increment has to be a multiple of %s.', s.lanes);
    END IF;
    step := s.seqincrement / CASE WHEN is_new THEN 1 ELSE s.lanes END;
    EXECUTE format('ALTER SEQUENCE %s INCREMENT %s START %s RESTART %s',
                   sequence, step * s.lanes, shardwright.in_lane(s.seqstart, step)::bigint, shardwright.in_lane(s.upcoming, step)::bigint);
END $$;

-- From their next values on, all sequences keep to this lane of so many.
CREATE FUNCTION shardwright.take_lane(new_lane integer, new_lanes integer) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    was shardwright.shard := (SELECT shard FROM shardwright.shard);
    s record;
    upcoming numeric;
BEGIN
    UPDATE shardwright.shard SET lane = new_lane, lanes = new_lanes;
    FOR s IN SELECT seqrelid::regclass AS name, seqincrement / was.lanes AS step FROM pg_sequence JOIN pg_class ON oid = seqrelid
             WHERE relpersistence <> 't' AND relnamespace <> 'shardwright'::regnamespace AND seqincrement % was.lanes = 0 LOOP
        -- First, for its lock.
        EXECUTE format('ALTER SEQUENCE %s OWNER TO %s', s.name, (SELECT relowner::regrole FROM pg_class WHERE oid = s.name));
        upcoming := shardwright.next_value(s.name);
        IF (was.lane, was.lanes, upcoming) <> (new_lane, new_lanes, shardwright.in_lane(upcoming, s.step)) THEN
            EXECUTE format('ALTER SEQUENCE %s INCREMENT %s START %s RESTART', s.name, s.step * new_lanes, shardwright.in_lane(upcoming, s.step)::bigint);
        END IF;
    END LOOP;
END $$;

-- No trigger sees it, and it could leave the lane. ALTER SEQUENCE ... RESTART does its job.
REVOKE EXECUTE ON FUNCTION setval(regclass, bigint), setval(regclass, bigint, boolean) FROM PUBLIC;

CREATE FUNCTION shardwright.refuse_while_moving(here shardwright.shard) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF here.move IS NOT NULL THEN
        RAISE EXCEPTION 'the shard % is moving, and takes no DDL until it has arrived: try again then', here.name
            USING ERRCODE = 'lock_not_available';
    END IF;
END $$;

-- Before it queues behind the copy for its lock, with the shard's other clients behind it. What it aims at is not
-- known yet, so a session that has temporary tables is left to watch_ddl.
CREATE FUNCTION shardwright.refuse_early() RETURNS event_trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM shardwright.refuse_while_moving(shard) FROM shardwright.shard
    WHERE move IS NOT NULL AND TG_TAG ~ '^(ALTER|DROP) |^CREATE (INDEX|TRIGGER|POLICY|RULE)'
      AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = pg_my_temp_schema());
END $$;

CREATE FUNCTION shardwright.watch_ddl() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_EVENT = 'sql_drop' THEN
        PERFORM FROM pg_event_trigger_dropped_objects() WHERE NOT is_temporary AND original;
    ELSE
        PERFORM FROM pg_event_trigger_ddl_commands() WHERE schema_name IS DISTINCT FROM 'pg_temp';
    END IF;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    -- The lock makes a move wait for this transaction.
    PERFORM FROM shardwright.shard FOR SHARE;
    PERFORM shardwright.refuse_while_moving(shard) FROM shardwright.shard;
    PERFORM shardwright.stamp();
    IF TG_EVENT = 'ddl_command_end' THEN
        PERFORM shardwright.keep_in_lane(objid, bool_or(command_tag = 'CREATE SEQUENCE'))
        FROM pg_event_trigger_ddl_commands() WHERE command_tag IN ('CREATE SEQUENCE', 'ALTER SEQUENCE') AND schema_name <> 'pg_temp'
        GROUP BY objid;
        PERFORM shardwright.enforce_references();
    END IF;
END $$;

-- Until the transaction ends, only the triggers that replication fires do.
CREATE FUNCTION shardwright.act_as_replica() RETURNS text SECURITY DEFINER RETURN set_config('session_replication_role', 'replica', true);
REVOKE EXECUTE ON FUNCTION shardwright.act_as_replica FROM PUBLIC;
GRANT EXECUTE ON FUNCTION shardwright.act_as_replica TO shardwright_copier;

-- The SQL that says whether the rows old and new agree in these columns. As text, since not every type has an equality.
CREATE FUNCTION shardwright.alike(copy regclass, columns smallint[]) RETURNS text STABLE
RETURN (SELECT format('ROW(%s)::text = ROW(%s)::text', string_agg(format('old.%I', attname), ', '), string_agg(format('new.%I', attname), ', '))
        FROM pg_attribute WHERE attrelid = copy AND attnum = ANY (columns));

-- Gives a copy the rows of another table. No foreign key acts: a row that is missing there may have been deleted or
-- given another key, and only a person can tell what should become of its children.
CREATE FUNCTION shardwright.mend_copy(copy regclass, fresh regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    key smallint[] := (SELECT conkey FROM pg_constraint WHERE conrelid = copy AND contype = 'p');
    same_key text := shardwright.alike(copy, key);
    childless text := '';
    stale tid[];
    orphans boolean;
    reference record;
    pair record;
    columns text;
    changes text;
    progress boolean;
    refusal text;
BEGIN
    SELECT string_agg(quote_ident(attname), ', '), string_agg(format('%1$I = new.%1$I', attname), ', ') FILTER (WHERE attidentity <> 'a')
    INTO columns, changes FROM pg_attribute WHERE attrelid = copy AND attnum > 0 AND NOT attisdropped AND attgenerated = '';
    EXECUTE format('ANALYZE %s', fresh);
    EXECUTE format('SELECT array_agg(ctid) FROM ONLY %s old WHERE NOT EXISTS (SELECT FROM %s new WHERE ROW(old.*)::text = ROW(new.*)::text)', copy, fresh)
    INTO stale;
    IF stale IS NOT NULL THEN
        -- Readers go on, but no row gains a child.
        EXECUTE format('LOCK ONLY %s IN EXCLUSIVE MODE', copy);
        FOR reference IN
            SELECT conrelid::regclass AS child, confkey, format('EXISTS (SELECT FROM %s child WHERE %s)', conrelid::regclass, (
                       SELECT string_agg(format('old.%I OPERATOR(%s.%s) child.%I', parent.attname, oprnamespace::regnamespace, oprname, own.attname), ' AND ')
                       FROM unnest(confkey, conpfeqop, conkey) AS k (referenced, equals, referring) JOIN pg_operator ON oid = equals
                       JOIN pg_attribute parent ON (parent.attrelid, parent.attnum) = (confrelid, referenced)
                       JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, referring))) AS has_children
            FROM pg_constraint WHERE confrelid = copy AND conparentid = 0 AND conrelid NOT IN (SELECT relid FROM shardwright.copy)
        LOOP
            EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s old WHERE ctid = ANY ($1) AND %s AND NOT EXISTS (SELECT FROM %s new WHERE %s))',
                           copy, reference.has_children, fresh, shardwright.alike(copy, key || reference.confkey))
            INTO orphans USING stale;
            IF orphans THEN
                RAISE EXCEPTION 'the copies on % cannot be repaired while rows of % refer to keys that % no longer has', (SELECT name FROM shardwright.shard), reference.child, copy
                    USING ERRCODE = 'foreign_key_violation', HINT = 'Delete or change those rows on the shard, or put the keys back on the coordinator.';
            END IF;
            childless := childless || ' AND NOT ' || reference.has_children;
        END LOOP;
        -- Those that changed are inserted again. The rest are updated, in whatever order their unique values allow.
        EXECUTE format('DELETE FROM ONLY %s old WHERE ctid = ANY ($1) %s', copy, childless) USING stale;
        LOOP
            progress := false;
            refusal := NULL;
            FOR pair IN EXECUTE format('SELECT old.ctid AS was, new.ctid AS becomes FROM ONLY %s old JOIN %s new ON %s WHERE old.ctid = ANY ($1)', copy, fresh, same_key) USING stale LOOP
                BEGIN
                    EXECUTE format('UPDATE ONLY %s old SET %s FROM %s new WHERE old.ctid = $1 AND new.ctid = $2', copy, changes, fresh) USING pair.was, pair.becomes;
                    progress := true;
                EXCEPTION WHEN unique_violation OR exclusion_violation THEN
                    refusal := SQLERRM;
                END;
            END LOOP;
            EXIT WHEN refusal IS NULL;
            IF NOT progress THEN
                RAISE EXCEPTION 'the copies on % cannot be repaired, since rows of % have swapped values: %', (SELECT name FROM shardwright.shard), copy, refusal
                    USING ERRCODE = 'unique_violation', HINT = 'Give one of them an unused value on the coordinator until the copies are in sync.';
            END IF;
        END LOOP;
    END IF;
    EXECUTE format('INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM %3$s new WHERE NOT EXISTS (SELECT FROM ONLY %1$s old WHERE %4$s)',
                   copy, columns, fresh, same_key);
END $$;

GRANT USAGE ON SCHEMA shardwright TO app;
ALTER DEFAULT PRIVILEGES IN SCHEMA shardwright GRANT SELECT ON TABLES TO app;
GRANT SELECT ON ALL TABLES IN SCHEMA shardwright TO app;
ALTER SCHEMA public OWNER TO app;
