package dev.shardwright.cli.manifest;

import dev.shardwright.api.Api;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One resource.
 *
 * @param spec all of it but the cluster
 * @param comments what a reader should know about it, a line each
 */
public record Manifest(String kind, String name, Map<String, Object> spec, List<String> comments) {
    public static final String DISTRIBUTED = "DistributedTable";
    public static final String REFERENCE = "ReferenceTable";
    public static final String INDEX = "GlobalIndex";

    public Map<String, Object> tree(String cluster) {
        var fullSpec = new LinkedHashMap<String, Object>();
        fullSpec.put("cluster", cluster);
        fullSpec.putAll(spec);
        var tree = new LinkedHashMap<String, Object>();
        tree.put("apiVersion", Api.GROUP + "/" + Api.VERSION);
        tree.put("kind", kind);
        tree.put("metadata", Map.of("name", name));
        tree.put("spec", fullSpec);
        return tree;
    }
}
