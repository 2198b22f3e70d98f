-- What global indexes have yet to hear of, in every database that has the application's rows. A change is noted in the
-- application's own transaction. It names an entry to look at again, so any node's note will do, in any order, and twice.
CREATE TABLE shardwright.outbox (
    index   bigint NOT NULL,
    change  text NOT NULL,
    digest  uuid,
    key     text,
    -- Of an entry that may have lost its last row.
    value   text,
    id      uuid NOT NULL DEFAULT gen_random_uuid(),
    written timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (vacuum_truncate = off);
CREATE INDEX ON shardwright.outbox (written);
GRANT SELECT, INSERT, DELETE ON shardwright.outbox TO app;

-- What an index has in place of a value.
CREATE FUNCTION shardwright.digest(value text) RETURNS uuid STABLE PARALLEL SAFE
RETURN encode(substr(sha256(convert_to(value, 'UTF8')), 1, 16), 'hex')::uuid;

CREATE FUNCTION shardwright.time_as_text(key anyelement) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET timezone = 'UTC' SET datestyle = ISO AS 'SELECT key::pg_catalog.text';

-- The triggers do their work in their conditions, which are never true. Unlike a function's body, those follow a
-- column that is renamed, keep it from changing its type, and queue nothing for the end of a large statement.
CREATE FUNCTION shardwright.never() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';

CREATE FUNCTION shardwright.note_row(index bigint, old_value text, old_key text, new_value text, new_key text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF old_value = new_value AND old_key = new_key THEN
        RETURN false;
    END IF;
    -- A longer value's entry stays, and misleads nobody, until the next fill.
    IF octet_length(old_value) <= 2000 THEN
        INSERT INTO shardwright.outbox VALUES (index, 'Removed', shardwright.digest(old_value), old_key, old_value);
    END IF;
    IF new_value IS NOT NULL THEN
        INSERT INTO shardwright.outbox VALUES (index, 'Added', shardwright.digest(new_value), new_key);
    END IF;
    RETURN false;
END $$;

CREATE FUNCTION shardwright.note_truncate(index bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO shardwright.outbox VALUES (index, 'Emptied');
    RETURN false;
END $$;

-- Each trigger's argument, by which a later change of these names shows.
CREATE FUNCTION shardwright.indexed_names(base regclass, columns smallint[]) RETURNS text STABLE SET quote_all_identifiers = off
RETURN md5(base || ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = base AND attnum = ANY (columns) ORDER BY attnum)::text);

-- The statements that make an index's triggers, unless it has them. The key's spelling has %s for the column.
CREATE FUNCTION shardwright.index_triggers(index bigint, base regclass, by_column text, shard_key text, spelling text, always boolean)
RETURNS SETOF text STABLE
BEGIN ATOMIC
    SELECT statement
    FROM format('OLD.%I::text, %s', by_column, format(spelling, 'OLD.' || quote_ident(shard_key))) AS was,
         format('NEW.%I::text, %s', by_column, format(spelling, 'NEW.' || quote_ident(shard_key))) AS becomes,
         shardwright.indexed_names(base, ARRAY(SELECT attnum FROM pg_attribute WHERE attrelid = base AND attname IN (by_column, shard_key))) AS names,
         LATERAL (VALUES ('insert', 'ROW', format('note_row(%s, NULL, NULL, %s)', index, becomes)),
                         ('update', 'ROW', format('note_row(%s, %s, %s)', index, was, becomes)),
                         ('delete', 'ROW', format('note_row(%s, %s, NULL, NULL)', index, was)),
                         ('truncate', 'STATEMENT', format('note_truncate(%s)', index))) AS events (event, level, note),
         format('shardwright_index_%s_%s', index, event) AS name,
         unnest(ARRAY[format('CREATE TRIGGER %I AFTER %s ON %s FOR EACH %s WHEN (shardwright.%s) EXECUTE FUNCTION shardwright.never(%L)',
                             name, event, base, level, note, names),
                      CASE WHEN always THEN format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', base, name) END]) WITH ORDINALITY AS steps (statement, step)
    WHERE statement IS NOT NULL AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = base AND tgname = name)
    ORDER BY step;
END;

-- For the event triggers where the application runs its DDL. An index is lost, and has to be built anew, when rows
-- can have got past its triggers, or its names can have come to mean something else.
CREATE FUNCTION shardwright.watch_indexed() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_EVENT = 'sql_drop' THEN
        -- A partition has all but the trigger for TRUNCATE.
        INSERT INTO shardwright.outbox
        SELECT DISTINCT name[1]::bigint,
               CASE WHEN name[2] = 'truncate' OR to_regclass(format('%I.%I', address_names[1], address_names[2])) IS NOT NULL THEN 'Lost' ELSE 'Emptied' END
        FROM pg_event_trigger_dropped_objects(), regexp_match(address_names[3], '^shardwright_index_(\d{1,18})_(\w+)$') AS name
        WHERE object_type = 'trigger' AND name IS NOT NULL;
        RETURN;
    END IF;
    INSERT INTO shardwright.outbox
    SELECT DISTINCT substring(tgname FROM '^shardwright_index_(\d{1,18})_')::bigint, 'Lost' FROM pg_trigger t
    WHERE CASE WHEN tgname !~ '^shardwright_index_\d{1,18}_' THEN false
               WHEN tgenabled NOT IN ('O', 'A') THEN true
               -- Changed in this transaction; or attached in it, with rows that are here or on Citus's shards.
               WHEN age(xmin) <= 0 AND TG_TAG IN ('ALTER TABLE', 'CREATE TRIGGER')
               THEN tgparentid = 0 OR pg_relation_size(tgrelid) > 0 OR EXISTS (
                   SELECT FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
                   WHERE tgrelid = t.tgrelid AND proname = 'citus_truncate_trigger' AND age(pg_trigger.xmin) > 0)
               -- SET EXPRESSION rewrites a generated column.
               WHEN tgname ~ '_insert$' AND EXISTS (
                   SELECT FROM pg_depend JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid) JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
                   WHERE classid = t.tableoid AND objid = t.oid AND attgenerated <> '' AND age(pg_attrdef.xmin) <= 0 AND pg_relation_size(tgrelid) > 0)
               THEN true
               WHEN tgparentid = 0 AND tgname ~ '_insert$'
               THEN tgargs <> convert_to(shardwright.indexed_names(tgrelid, ARRAY(
                   SELECT refobjsubid::smallint FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND refobjid = tgrelid)), 'UTF8') || '\x00'::bytea
               END;
END $$;
