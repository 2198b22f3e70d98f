-- For a distribution that may use only some of the workers. Returns the hosts that it has changed.
CREATE OR REPLACE FUNCTION shardwright.set_takes_shards(hosts text[], takes boolean) RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'UPDATE pg_dist_node SET shouldhaveshards = takes WHERE shouldhaveshards <> takes AND nodename = ANY (hosts) RETURNING nodename';
REVOKE EXECUTE ON FUNCTION shardwright.set_takes_shards FROM PUBLIC;
GRANT EXECUTE ON FUNCTION shardwright.set_takes_shards TO shardwright_copier;

DO $$ BEGIN CREATE ROLE shardwright_pooler LOGIN; EXCEPTION WHEN duplicate_object THEN END $$;
ALTER ROLE shardwright_pooler SET log_min_duration_statement = -1;
ALTER ROLE shardwright_pooler IN DATABASE app SET statement_timeout = 0;
ALTER ROLE shardwright_pooler IN DATABASE app SET default_transaction_isolation = 'read committed';
ALTER ROLE shardwright_pooler IN DATABASE app SET role = none;

CREATE OR REPLACE VIEW shardwright.pooler AS
SELECT DISTINCT application_name AS address FROM pg_stat_activity WHERE usename = 'shardwright_pooler';

-- PgBouncer's [databases] and the application's password, unless this session has them already. The poolers share two
-- thirds of the coordinator's connections. It sleeps first, so as to hold no lock while it does.
CREATE OR REPLACE FUNCTION shardwright.await_routes() RETURNS TABLE (databases text, password text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
    state text;
BEGIN
    PERFORM pg_sleep(0.2);
    SELECT format(E'app = host=%s dbname=app pool_size=%s\napp_session = host=%1$s dbname=app pool_size=%3$s pool_mode=session',
                  nodename, greatest(share * 3 / 4, 2), greatest(share / 4, 1)),
           regexp_replace(substring(authinfo FROM '^password=''(.*)''$'), '\\(.)', '\1', 'g')
    INTO databases, password
    FROM pg_dist_node, pg_dist_authinfo,
         (SELECT current_setting('max_connections')::integer * 2 / 3 / greatest(count(*), 2) AS share FROM shardwright.pooler) poolers
    WHERE groupid = 0 AND rolename = 'app';
    state := sha256(convert_to(databases || password, 'UTF8'));
    IF state <> coalesce(current_setting('shardwright.routes_sent', true), '') THEN
        PERFORM set_config('shardwright.routes_sent', state, false);
        RETURN NEXT;
    END IF;
END $$;
REVOKE EXECUTE ON FUNCTION shardwright.await_routes FROM PUBLIC;
GRANT EXECUTE ON FUNCTION shardwright.await_routes TO shardwright_pooler;
GRANT USAGE ON SCHEMA shardwright TO shardwright_pooler
