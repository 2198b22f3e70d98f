package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

/** Finds a distributed table's rows by a column other than its shard key. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("globalindexes")
@Categories(Api.CATEGORY)
@ShortNames("gindex")
@JsonClassDescription(
        "Finds a distributed table's rows by another column than its shard key, without asking every shard. It does not enforce uniqueness. Deleting this resource deletes no row.")
@ValidationRule(
        value = "size(self.metadata.name) <= 50",
        message = "the name becomes a table's: use at most 50 characters")
public final class GlobalIndex extends CustomResource<GlobalIndexSpec, GlobalIndexStatus> implements Namespaced {
    /** Has a table of entries for each index, under the index's name. */
    public static final String SCHEMA = "shardwright_index";

    /** The table of its entries, as if that had a resource: it is distributed, placed and split like any other. */
    public DistributedTable entries() {
        var table = new DistributedTable();
        String name = getMetadata().getName();
        // With a slash, so that no real resource has this name.
        table.setMetadata(getMetadata().edit().withName("index/" + name).build());
        table.setSpec(DistributedTableSpec.hashed(
                getSpec().cluster(),
                SCHEMA + ".\"" + name + '"',
                "digest",
                getSpec().shards(),
                getSpec().pools()));
        table.setStatus(
                new TableStatus(getStatus().observedGeneration(), getStatus().conditions(), null, null, null));
        return table;
    }
}
