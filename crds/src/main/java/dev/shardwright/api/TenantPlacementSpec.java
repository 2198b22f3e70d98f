package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TenantPlacementSpec(
        @Required
        @Size(min = 1, max = 40)
        @ValidationRule(value = "self == oldSelf", message = TableResource.CLUSTER_IMMUTABLE)
        @JsonPropertyDescription(TableResource.CLUSTER_DOC)
        String cluster,

        @Required
        @Size(min = 1, max = 253)
        @ValidationRule(
                value = "self == oldSelf",
                message = "distributedTable is immutable: create another TenantPlacement")
        @JsonPropertyDescription(
                "A DistributedTable, by its resource's name. The rule covers every table that is colocated with it. Immutable.")
        String distributedTable,

        @Required @Size(min = 1, max = Limits.TENANT_KEYS) @JsonPropertyDescription("Values of the shard key.")
        List<String> keys,

        @Required @Size(min = 1, max = 46) @JsonPropertyDescription("The worker pool that holds their rows.")
        String pool,

        @Default("false")
        @JsonPropertyDescription(
                "Whether each key gets a shard group of its own. Otherwise its neighbours go with it, where the rules let them.")
        boolean isolate) {}
