package dev.shardwright.operator.manifests;

import dev.shardwright.api.Coordinator;
import dev.shardwright.api.NodeTemplate;
import dev.shardwright.api.Pooler;
import dev.shardwright.api.ShardCluster;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;

/** A pod that says, in its last words, which PostgreSQL an image holds. */
public final class ImageCheckPod {
    private ImageCheckPod() {}

    public static String name(ShardCluster cluster) {
        return cluster.getMetadata().getName() + "-image-check";
    }

    public static Pod of(ShardCluster cluster, String image) {
        var metadata = new Metadata(cluster);
        Coordinator like = cluster.getSpec().coordinator();
        var small = new NodeTemplate.Resources(
                Map.of(), Map.of("cpu", new Quantity("500m"), "memory", new Quantity("128Mi")));
        var template = new PodTemplate(
                metadata, new Pooler(1, small, like.nodeSelector(), like.tolerations(), Map.of()), image);
        return new PodBuilder()
                .withMetadata(metadata.owned(name(cluster)))
                .withNewSpecLike(template.pod(Map.of(), metadata.selector(), metadata.startupConfigMap())
                        .buildSpec())
                .withRestartPolicy("Never")
                .withAutomountServiceAccountToken(false)
                .withVolumes(List.of())
                .withContainers(template.container("check")
                        .withCommand("bash", "-c", "postgres --version >/dev/termination-log")
                        .withVolumeMounts(List.of())
                        .build())
                .endSpec()
                .build();
    }
}
