-- Who has which generator number. Servers keep theirs; the numbers from 768 on are leased to clients.
CREATE TABLE shardwright.generator (
    number     integer PRIMARY KEY,
    holder     text UNIQUE,
    -- The milliseconds at which a lease began, and at which it ends or a server left.
    used_from  bigint NOT NULL DEFAULT 0,
    used_until bigint NOT NULL DEFAULT 0
);
INSERT INTO shardwright.generator SELECT generate_series(0, 1023);

-- The holder's number, or else the one that has been free for longest.
CREATE FUNCTION shardwright.take_generator(taker text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    taken integer;
BEGIN
    -- A write, so that the commit waits for the standby, which may not have heard of this holder yet.
    UPDATE shardwright.generator SET holder = taker WHERE holder = taker RETURNING number INTO taken;
    IF taken IS NULL THEN
        UPDATE shardwright.generator SET holder = taker
        WHERE number = (SELECT number FROM shardwright.generator WHERE holder IS NULL AND number < 768
                        ORDER BY used_until, number LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING number INTO taken;
        IF NOT FOUND THEN
            RAISE EXCEPTION 'all 768 generator numbers are taken: use fewer shards for the tables with Snowflake ids';
        END IF;
    END IF;
    RETURN taken;
END $$;

CREATE FUNCTION shardwright.free_generator(leaver text) RETURNS void
BEGIN ATOMIC
    UPDATE shardwright.generator SET holder = NULL, used_until = shardwright.id_clock() WHERE holder = leaver;
END;

SELECT setval('shardwright.id_generator', shardwright.take_generator('coordinator'));

-- Takes or renews a lease on a number, for the milliseconds from one and before another. No two leases of a number
-- overlap, so a client needs no right clock to make unique ids.
CREATE FUNCTION shardwright.lease_generator(client uuid, OUT number integer, OUT valid_from bigint, OUT valid_until bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    now bigint := shardwright.id_clock();
BEGIN
    PERFORM set_config('synchronous_commit', 'on', true);
    SELECT g.number, greatest(now, CASE WHEN holder = client::text THEN used_from ELSE used_until END) INTO number, valid_from
    FROM shardwright.generator g WHERE g.number >= 768 AND (holder IS NULL OR holder = client::text OR used_until < now)
    ORDER BY holder IS DISTINCT FROM client::text, used_until LIMIT 1 FOR UPDATE;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'all 256 generator numbers for clients are leased: close the routers that are not needed, or wait ten minutes'
            USING ERRCODE = 'configuration_limit_exceeded';
    END IF;
    UPDATE shardwright.generator g SET holder = client, used_from = valid_from, used_until = greatest(used_until, valid_from + 600000)
    WHERE g.number = lease_generator.number RETURNING used_until INTO valid_until;
END $$;

CREATE FUNCTION shardwright.return_generator(client uuid, unused_from bigint) RETURNS void STRICT SECURITY DEFINER
BEGIN ATOMIC
    UPDATE shardwright.generator SET holder = NULL, used_until = least(used_until, unused_from) WHERE holder = client::text;
END;
