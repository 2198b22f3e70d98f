-- In the schema shardwright of the coordinator and of every shard. Our triggers and constraints on the
-- application's tables are known by their names, which start with shardwright_.

-- The scripts that kubectl shard exec has run here.
CREATE TABLE shardwright.applied (
    id         text PRIMARY KEY,
    finished   boolean NOT NULL DEFAULT false,
    applied_at timestamptz NOT NULL DEFAULT now()
);
GRANT SELECT, INSERT, UPDATE, DELETE ON shardwright.applied TO app;

-- The argument is the table's name as it was spread.
CREATE FUNCTION shardwright.refuse_write() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'read_only_sql_transaction', MESSAGE = CASE TG_NAME
        WHEN 'shardwright_view' THEN pg_catalog.format(
            '%s is distributed, so the coordinator only reads it: send this write to the database that shardwright.shard_for(%1$L, key) names',
            TG_ARGV[0])
        WHEN 'shardwright_copy' THEN TG_ARGV[0] || ' is a copy of a reference table: send this write to the database app'
        WHEN 'shardwright_truncate' THEN TG_ARGV[0] || ' is a reference table, which TRUNCATE could not empty safely: use DELETE'
        ELSE TG_ARGV[0] || ' is being distributed: write to it once its resource is ready' END;
END $$;

CREATE FUNCTION shardwright.keep_guards() RETURNS event_trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    harmed text;
BEGIN
    IF TG_EVENT = 'sql_drop' THEN
        SELECT object_identity INTO harmed
        FROM pg_event_trigger_dropped_objects(), to_regclass(quote_ident(address_names[1]) || '.' || quote_ident(address_names[2])) AS owner
        WHERE object_type IN ('trigger', 'table constraint') AND starts_with(address_names[3], 'shardwright_')
          AND (owner IS NOT NULL OR address_names[3] = 'shardwright_copy')
          AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = owner AND conname = address_names[3]);
    ELSE
        SELECT format('%I on %s', tgname, tgrelid::regclass) INTO harmed
        FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
        WHERE pronamespace = 'shardwright'::regnamespace AND tgparentid = 0
          AND (tgenabled NOT IN ('O', 'A') OR NOT starts_with(tgname, 'shardwright_')
               OR proname <> 'never' AND tgargs <> convert_to(tgrelid::regclass::text, 'UTF8') || '\x00'::bytea);
    END IF;
    IF harmed IS NOT NULL THEN
        RAISE EXCEPTION 'this would remove or disable %, which sharding rests on', harmed USING
            ERRCODE = 'dependent_objects_still_exist',
            HINT = 'Rename a distributed table on its shards. A reference table cannot be renamed, and is dropped on the coordinator only. '
                   'The triggers of a GlobalIndex go with its resource.';
    END IF;
END $$;
