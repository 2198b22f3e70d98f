package dev.shardwright.operator.cluster;

import dev.shardwright.api.ShardCluster;
import dev.shardwright.operator.kube.Applier;
import dev.shardwright.operator.manifests.ClusterManifests;
import dev.shardwright.operator.manifests.NetworkPolicies;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;

/** Applies the objects that a cluster's nodes share, and deletes those that its spec no longer asks for. */
public record SharedObjects(String operatorNamespace) {

    void apply(ShardCluster cluster, String image, Applier applier) {
        applier.apply(ClusterManifests.entrance(
                cluster,
                applier.cached(Service.class).get(cluster.getMetadata().getName()),
                applier.cached(Deployment.class).values()));
        ClusterManifests.of(cluster, image).forEach(applier::apply);
        delete(ClusterManifests.unwanted(cluster, image), applier);
        List<HasMetadata> policies = NetworkPolicies.of(cluster, operatorNamespace);
        if (cluster.getSpec().networkPolicy()) {
            policies.forEach(applier::apply);
        } else {
            delete(policies.reversed(), applier);
        }
    }

    private static void delete(List<HasMetadata> objects, Applier applier) {
        for (HasMetadata object : objects) {
            HasMetadata live =
                    applier.cached(object.getClass()).get(object.getMetadata().getName());
            if (live != null) {
                applier.delete(live);
            }
        }
    }
}
