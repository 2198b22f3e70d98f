package dev.shardwright.api;

/** Names by which people and the plugin talk to the advisor. */
public final class Advice {
    /** On a ShardCluster, where each new value asks for a look; and on the ConfigMap that says it is in the statuses. */
    public static final String REQUEST_ANNOTATION = Api.GROUP + "/advise";
    /** On a ShardCluster: the seconds between looks. */
    public static final String INTERVAL_ANNOTATION = Api.GROUP + "/advisor-interval-seconds";
    /** The key, in that ConfigMap, of what the look could not see. */
    public static final String ERROR_KEY = "error";

    private Advice() {}

    public static String configMap(String cluster) {
        return cluster + "-advice";
    }
}
