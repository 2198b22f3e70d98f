-- A move's record, and the change of the map that commits it.

CREATE FUNCTION shardwright.record_move(shard text, target text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    id bigint := nextval('shardwright.serial');
    source shardwright.shard := (SELECT s FROM shardwright.shard s WHERE name = record_move.shard);
    copy shardwright.shard := source;
BEGIN
    copy.worker := target;
    copy.database := shard || '_v' || id;
    INSERT INTO shardwright.move VALUES (id, shard, ARRAY[source], ARRAY[copy], false);
    RETURN id;
END $$;

-- The lanes that new shards may take once these have gone. Those that they keep come first, as their limits are at hand.
CREATE FUNCTION shardwright.spare_lanes(group_id bigint, going text[]) RETURNS integer[] STABLE
RETURN ARRAY(
    SELECT lane FROM shardwright.lane
    WHERE colocation_group = group_id AND keeper <> '' AND lane NOT IN (
        SELECT lane FROM (TABLE shardwright.shard UNION ALL TABLE shardwright.moving_shard) used WHERE colocation_group = group_id AND name <> ALL (going))
    ORDER BY keeper <> ALL (going), lane);

-- The children are those of a Reshard, as JSON.
CREATE FUNCTION shardwright.record_reshard(parents text[], children jsonb, new_keys boolean) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    move_id bigint := nextval('shardwright.serial');
    sources shardwright.shard[] := ARRAY(SELECT s FROM shardwright.shard s WHERE name = ANY (parents) ORDER BY array_position(parents, name));
    lanes integer[] := shardwright.spare_lanes(sources[1].colocation_group, CASE WHEN new_keys THEN '{}' ELSE parents END);
    g shardwright.colocation_group;
BEGIN
    UPDATE shardwright.colocation_group SET numbered = numbered + jsonb_array_length(children) WHERE id = sources[1].colocation_group RETURNING * INTO g;
    INSERT INTO shardwright.move VALUES (move_id, parents[1], sources, ARRAY(
        SELECT jsonb_populate_record(NULL::shardwright.shard, jsonb_build_object(
            'name', g.prefix || '_' || number, 'colocation_group', g.id, 'number', number, 'position', 0,
            'worker', child -> 'worker', 'database', format('%s_%s_v%s', g.prefix, number, move_id),
            'modulus', keys -> 'modulus', 'remainder', keys -> 'remainder', 'lower_bound', keys -> 'from', 'upper_bound', keys -> 'to',
            'keys', keys -> 'values', 'excluded', coalesce(keys -> 'except', '[]'), 'automatic', child -> 'automatic',
            'lane', lanes[n], 'digest', sources[1].digest))
        FROM jsonb_array_elements(children) WITH ORDINALITY AS made (child, n),
             LATERAL (SELECT child -> 'keys' AS keys, g.numbered - jsonb_array_length(children) + n - 1 AS number) derived
        ORDER BY n), new_keys);
    RETURN move_id;
END $$;

-- Only in the transaction that takes the move to the stage switched.
CREATE FUNCTION shardwright.switch_shards(move_id bigint) RETURNS void LANGUAGE plpgsql SET event_triggers = off AS $$
DECLARE
    m shardwright.move := (SELECT move FROM shardwright.move WHERE id = move_id);
    first shardwright.shard := m.targets[1];
    g shardwright.colocation_group := (SELECT c FROM shardwright.colocation_group c WHERE id = first.colocation_group);
    gone text[] := ARRAY(SELECT name FROM unnest(m.sources) WHERE NOT m.new_keys);
BEGIN
    IF first.name = m.shard THEN
        UPDATE shardwright.shard SET worker = first.worker, database = first.database WHERE name = m.shard;
        UPDATE shardwright.map SET routes = routes + 1;
        RETURN;
    END IF;
    
    PERFORM shardwright.drop_server(name) FROM unnest(gone) name;
    DELETE FROM shardwright.shard WHERE name = ANY (gone);
    INSERT INTO shardwright.shard SELECT * FROM unnest(m.targets);
    EXECUTE format(
        'UPDATE shardwright.shard SET position = place
         FROM (SELECT name, row_number() OVER (ORDER BY keys IS NOT NULL, remainder, (lower_bound COLLATE "C")::%s NULLS FIRST, number) - 1 AS place
               FROM shardwright.shard WHERE colocation_group = $1) ranked
         WHERE ranked.name = shard.name AND position <> place', g.key_type) USING g.id;
    UPDATE shardwright.lane SET keeper = first.name WHERE keeper = ANY (gone);
    UPDATE shardwright.lane SET keeper = target.name FROM unnest(m.targets) target
    WHERE (lane.colocation_group, lane.lane) = (g.id, target.lane);
    PERFORM shardwright.create_locator(g);
    PERFORM shardwright.create_server(name) FROM unnest(m.targets);
    PERFORM shardwright.attach(t, shard) FROM shardwright.distributed_table t, unnest(m.targets) shard WHERE t.colocation_group = g.id;
    UPDATE shardwright.map SET version = version + 1, routes = routes + 1;
END $$;

-- For whoever has just read routes to pass them on. A commit point can be read before the standby has it, if its wait
-- was cut short. This makes the caller's commit wait instead, so that no write goes to a target that a failover disowns.
CREATE FUNCTION shardwright.confirm_routes() RETURNS void
BEGIN ATOMIC
    SELECT set_config('synchronous_commit', 'on', true), pg_logical_emit_message(true, 'shardwright', '')
    FROM shardwright.move WHERE stage = 'switched' AND NOT settled LIMIT 1;
END;
