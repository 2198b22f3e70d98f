package dev.shardwright.operator.manifests;

import dev.shardwright.api.Api;
import dev.shardwright.api.ShardClusterSpec;
import dev.shardwright.operator.engine.Connections;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Patroni's configuration: the files that start it, and the part that it reloads while it runs. */
public final class Patroni {

    static final String VOLUME_DIRECTORY = "/var/lib/shardwright";
    static final String DATA_DIRECTORY = VOLUME_DIRECTORY + "/pgdata";

    public static final int API_PORT = 8008;
    public static final String API_USER = "patroni";

    /** Sorted, so that equal settings give equal text. JSON is also YAML, and leaves nothing to quote by hand. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS, SerializationFeature.INDENT_OUTPUT)
            .build();

    private static final String START = """
            set -eu
            # Some volume drivers open the directory to its group at each mount, which PostgreSQL refuses.
            if [ -d "$PGDATA" ]; then chmod 0700 "$PGDATA"; fi
            (umask 077 && echo "*:*:*:postgres:$PATRONI_SUPERUSER_PASSWORD" >%s)
            exec patroni "$PATRONICTL_CONFIG_FILE"
            """.formatted(Connections.PEER_PASSWORDS);

    private Patroni() {}

    static Map<String, String> startupFiles(Metadata metadata) {
        Map<String, Object> file = Map.of(
                "kubernetes",
                        Map.of(
                                "namespace",
                                metadata.namespace(),
                                "labels",
                                metadata.selector(),
                                "scope_label",
                                Api.NODE_LABEL,
                                "role_label",
                                Api.ROLE_LABEL),
                "restapi",
                        Map.of(
                                "listen", "*:" + API_PORT,
                                "certfile", tls(SecretManifests.CERTIFICATE),
                                "keyfile", tls(SecretManifests.KEY),
                                "cafile", tls(SecretManifests.CA_CERTIFICATE)),
                "bootstrap",
                        Map.of(
                                "initdb",
                                List.of("data-checksums", Map.of("encoding", "UTF8"), Map.of("locale", "C.UTF-8"))),
                "postgresql",
                        Map.of(
                                "listen",
                                "*:" + Connections.PORT,
                                "data_dir",
                                DATA_DIRECTORY,
                                "pgpass",
                                "/tmp/pgpass",
                                "use_unix_socket",
                                true,
                                "use_unix_socket_repl",
                                true,
                                "authentication",
                                Map.of("superuser", login(Connections.SUPERUSER), "replication", login("replicator"))),
                "watchdog", Map.of("mode", "off"));
        return Map.of("start.sh", START, "patroni.yaml", json(file));
    }

    static String sharedConfiguration(Node node, Map<String, String> parameters, ShardClusterSpec spec) {
        return json(Map.of(
                "ttl",
                30,
                "loop_wait",
                10,
                "retry_timeout",
                10,
                // An API server outage must not demote the primaries.
                "failsafe_mode",
                true,
                // Patroni drops idle slots that it does not know, and a move's slots are at times idle.
                "ignore_slots",
                List.of(Map.of("type", "logical")),
                "postgresql",
                Map.of(
                        "parameters",
                        Parameters.sizedFor(node, spec.engine(), parameters),
                        "pg_hba",
                        accessRules(node, spec.effectivePooler().isPresent()))));
    }

    /**
     * Only the cluster's pods and the operator hold a client certificate. So the application's password opens the
     * cluster's Service and nothing else, and no client can write to a worker that has left the cluster.
     */
    private static List<String> accessRules(Node node, boolean pooled) {
        String certified = "scram-sha-256 clientcert=verify-ca";
        return List.of(
                "local all postgres peer",
                "local replication replicator scram-sha-256",
                "hostssl replication replicator all " + certified,
                "hostssl all postgres,replicator," + Connections.COPIER + " all " + certified,
                node.isCoordinator() && !pooled
                        ? "hostssl app all all scram-sha-256"
                        : "hostssl all all all " + certified);
    }

    private static Map<String, String> login(String user) {
        return Map.of(
                "username", user,
                "sslmode", "verify-full",
                "sslrootcert", tls(SecretManifests.CA_CERTIFICATE),
                "sslcert", tls(SecretManifests.CERTIFICATE),
                "sslkey", tls(SecretManifests.KEY));
    }

    static String tls(String file) {
        return Connections.TLS_DIRECTORY + "/" + file;
    }

    private static String json(Map<String, Object> value) {
        return JSON.writeValueAsString(value);
    }
}
