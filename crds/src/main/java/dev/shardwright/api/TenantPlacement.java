package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** An entry of the tenant directory. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@ShortNames("tenant")
@JsonClassDescription(
        "Says that the rows with some shard keys live in one pool, optionally alone. Deleting this resource frees them, and deletes no row.")
public final class TenantPlacement extends CustomResource<TenantPlacementSpec, TenantPlacementStatus>
        implements Namespaced {}
