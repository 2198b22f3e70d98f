package dev.shardwright.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;

/** A resource that says how one table is spread. */
// Not HasMetadata's deserializer, which would read the implementations as generic resources.
@JsonDeserialize(using = ValueDeserializer.None.class)
public sealed interface TableResource extends HasMetadata permits DistributedTable, ReferenceTable {
    /** The reason of a table whose first distribution is a step in a plan. */
    String AWAITING_APPROVAL = "AwaitingApproval";

    String CLUSTER_DOC = "The ShardCluster, in this namespace. Immutable.";
    String CLUSTER_IMMUTABLE = "cluster is immutable: create another resource for another cluster";
    String TABLE_DOC =
            "The table as SQL names it, such as public.orders or sales.\"Order Items\". The schema defaults to public. Immutable.";
    String TABLE_IMMUTABLE =
            "table is immutable: create another resource for another table; deleting this one keeps its data";

    String cluster();

    String table();

    TableStatus getStatus();
}
