package dev.shardwright.operator.engine;

import org.jdbi.v3.core.Handle;

/**
 * Keeps a node's extensions at the versions that its image offers. The comment on the database postgres holds a digest
 * of those that it was last updated to, which spares a look into every database.
 */
public record Extensions(Connections connections) {
    private static final String OFFERED =
            "(SELECT 'extensions ' || md5(string_agg(name || ' ' || default_version, ',' ORDER BY name)) FROM pg_available_extensions())";

    static boolean outdated(Handle server) {
        return Sql.value(server, boolean.class, """
                SELECT EXISTS (SELECT FROM pg_database WHERE datname = 'app')
                       AND shobj_description(oid, 'pg_database') IS DISTINCT FROM %s
                FROM pg_database WHERE datname = 'postgres'""".formatted(OFFERED));
    }

    static void markCurrent(Handle server) {
        Sql.generated(server, "SELECT format('COMMENT ON DATABASE postgres IS %L', " + OFFERED + ")");
    }

    public void update(String node) {
        try (Handle server = connections.asSuperuser(node, Connections.MAINTENANCE_DATABASE)) {
            Parallel.forEach(
                    Sql.strings(server, "SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> -2"),
                    database -> update(node, database));
            markCurrent(server);
        }
    }

    private void update(String node, String database) {
        // A new session, in which no old library is loaded.
        try (Handle handle = connections.asSuperuser(node, database, "shardwright extensions")) {
            // The other nodes may still run the old image.
            handle.execute("SET citus.enable_ddl_propagation = off");
            Sql.strings(handle, """
                    SELECT format('ALTER EXTENSION %I UPDATE', name) FROM pg_available_extensions
                    WHERE installed_version <> default_version AND EXISTS (
                        SELECT FROM pg_extension_update_paths(name) WHERE (source, target) = (installed_version, default_version) AND path IS NOT NULL)
                    ORDER BY name <> 'citus', name""").forEach(statement -> Sql.verbatim(handle, statement));
        }
    }
}
