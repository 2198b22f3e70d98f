-- For a distribution that may use only some of the workers. Returns the hosts that it has changed.
CREATE OR REPLACE FUNCTION shardwright.set_takes_shards(hosts text[], takes boolean) RETURNS SETOF text
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'UPDATE pg_dist_node SET shouldhaveshards = takes WHERE shouldhaveshards <> takes AND nodename = ANY (hosts) RETURNING nodename';
REVOKE EXECUTE ON FUNCTION shardwright.set_takes_shards FROM PUBLIC;
GRANT EXECUTE ON FUNCTION shardwright.set_takes_shards TO shardwright_copier
