package dev.shardwright.operator.kube;

import static java.util.stream.Collectors.toSet;

import dev.shardwright.api.Api;
import dev.shardwright.api.ShardCluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelectorBuilder;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnUpdateFilter;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.Set;
import java.util.function.Function;

/** Watches that wake a reconciler. */
public final class Informers {
    private Informers() {}

    /** Objects that carry a cluster's label. */
    public static <T extends HasMetadata> InformerEventSource<T, ShardCluster> labelled(
            Class<T> kind, EventSourceContext<ShardCluster> context, OnUpdateFilter<T> worthWaking) {
        return new InformerEventSource<>(
                toCluster(kind, object -> object.getMetadata().getLabels().getOrDefault(Api.CLUSTER_LABEL, ""))
                        .withLabelSelector(Api.CLUSTER_LABEL)
                        .withOnUpdateFilter(worthWaking)
                        .build(),
                context);
    }

    public static <T extends HasMetadata> InformerEventSource<T, ShardCluster> labelled(
            Class<T> kind, EventSourceContext<ShardCluster> context) {
        return labelled(kind, context, (now, before) -> true);
    }

    /** Resources whose spec says which cluster they are for. */
    public static <T extends HasMetadata> InformerEventSource<T, ShardCluster> naming(
            Class<T> kind, EventSourceContext<ShardCluster> context, Function<T, String> cluster) {
        return naming(kind, context, cluster, (now, before) -> true);
    }

    public static <T extends HasMetadata> InformerEventSource<T, ShardCluster> naming(
            Class<T> kind,
            EventSourceContext<ShardCluster> context,
            Function<T, String> cluster,
            OnUpdateFilter<T> worthWaking) {
        return new InformerEventSource<>(
                toCluster(kind, cluster).withOnUpdateFilter(worthWaking).build(), context);
    }

    /** The same, where a new resource is not worth waking for until it changes. */
    public static <T extends HasMetadata> InformerEventSource<T, ShardCluster> namingOnceChanged(
            Class<T> kind,
            EventSourceContext<ShardCluster> context,
            Function<T, String> cluster,
            OnUpdateFilter<T> worthWaking) {
        return new InformerEventSource<>(
                toCluster(kind, cluster)
                        .withOnAddFilter(added -> false)
                        .withOnUpdateFilter(worthWaking)
                        .build(),
                context);
    }

    /** The other way round: wakes the primary resources that name an object when it comes, changes or goes. */
    public static <T extends HasMetadata, P extends HasMetadata> InformerEventSource<T, P> namedBy(
            Class<T> kind, EventSourceContext<P> context, Function<P, String> name, OnUpdateFilter<T> worthWaking) {
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(kind, context.getPrimaryResourceClass())
                        .withNamespacesInheritedFromController()
                        .withOnUpdateFilter(worthWaking)
                        .<P>withPrimaryToSecondaryMapper(resource -> Set.of(new ResourceID(
                                name.apply(resource), resource.getMetadata().getNamespace())))
                        .withSecondaryToPrimaryMapper(object -> context.getPrimaryCache()
                                .list(
                                        object.getMetadata().getNamespace(),
                                        resource -> name.apply(resource)
                                                .equals(object.getMetadata().getName()))
                                .map(ResourceID::fromResource)
                                .collect(toSet()))
                        .build(),
                context);
    }

    /** Only those Kubernetes nodes that take no new pods. Each wakes every cluster. */
    public static InformerEventSource<Node, ShardCluster> cordonedMachines(EventSourceContext<ShardCluster> context) {
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(Node.class, ShardCluster.class)
                        .withWatchAllNamespaces()
                        .withFieldSelector(new FieldSelectorBuilder()
                                .withField("spec.unschedulable", "true")
                                .build())
                        .withOnUpdateFilter((_, _) -> false)
                        .withSecondaryToPrimaryMapper(
                                _ -> context.getPrimaryCache().keys().collect(toSet()))
                        .build(),
                context);
    }

    /** The names of the {@link #cordonedMachines}. */
    public static Set<String> cordoned(Context<ShardCluster> context) {
        var machines = (InformerEventSource<Node, ShardCluster>)
                context.eventSourceRetriever().getEventSourceFor(Node.class);
        return machines.keys().map(ResourceID::getName).collect(toSet());
    }

    public static boolean specChanged(HasMetadata now, HasMetadata before) {
        return !now.getMetadata().getGeneration().equals(before.getMetadata().getGeneration());
    }

    private static <T extends HasMetadata> InformerEventSourceConfiguration.Builder<T> toCluster(
            Class<T> kind, Function<T, String> cluster) {
        return InformerEventSourceConfiguration.from(kind, ShardCluster.class)
                .withNamespacesInheritedFromController()
                .withSecondaryToPrimaryMapper(object -> Set.of(new ResourceID(
                        cluster.apply(object), object.getMetadata().getNamespace())));
    }
}
