package dev.shardwright.cli;

import dev.shardwright.api.Api;
import dev.shardwright.api.ShardCluster;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Asks the operator to measure a cluster, since the plugin has no way to the workers. */
final class Question {
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    private Question() {}

    /** @param kind starts the request: see {@link Api#SNAPSHOT_ANNOTATION} */
    static <T> T ask(Resources resources, ShardCluster cluster, String kind, Class<T> type) {
        String request = kind + UUID.randomUUID();
        resources.annotate(cluster, Api.SNAPSHOT_ANNOTATION, request);
        ConfigMap answer = resources.awaitSnapshot(cluster, request, PATIENCE);
        String zipped = answer.getBinaryData().get(Api.SNAPSHOT_KEY);
        if (zipped == null) {
            throw new Failure("there is no snapshot: " + answer.getData().get(Api.SNAPSHOT_ERROR_KEY));
        }
        try (var json =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(zipped)))) {
            return JsonMapper.builderWithJackson2Defaults().build().readValue(json, type);
        } catch (IOException | JacksonException e) {
            throw new Failure("the snapshot is damaged: " + e.getMessage(), e);
        }
    }
}
