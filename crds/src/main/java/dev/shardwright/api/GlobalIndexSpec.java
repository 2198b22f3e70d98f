package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record GlobalIndexSpec(
        @Required
        @Size(min = 1, max = 40)
        @ValidationRule(value = "self == oldSelf", message = TableResource.CLUSTER_IMMUTABLE)
        @JsonPropertyDescription(TableResource.CLUSTER_DOC)
        String cluster,

        @Required
        @Size(min = 1, max = 253)
        @ValidationRule(
                value = "self == oldSelf",
                message = "distributedTable is immutable: create another GlobalIndex")
        @JsonPropertyDescription("A DistributedTable, by its resource's name. Immutable.")
        String distributedTable,

        @Required
        @Size(min = 1, max = 130)
        @ValidationRule(value = "self == oldSelf", message = "column is immutable: create another GlobalIndex")
        @JsonPropertyDescription(
                "The integer, text or uuid column to find rows by. Its values need not be unique, and the index does not make them so. Immutable.")
        String column,

        @Default("10s")
        @Size(max = 16)
        @ValidationRule(
                value = "self.matches('^[0-9]{1,6}(s|m|h)$') && duration(self) >= duration('1s')",
                message = "write whole seconds, minutes or hours, such as 10s or 2m")
        @JsonPropertyDescription(
                "A look-up that skips the wait may miss the rows that are newer than this. If the index is further behind, it asks every shard.")
        String maxLag,

        @Default("8")
        @Min(1)
        @Max(Limits.SHARDS_PER_TABLE)
        @JsonPropertyDescription("The least number of shards of the index itself. Raising it plans splits.")
        int shards,

        @Size(min = 1, max = Limits.POOLS)
        @JsonPropertyDescription(
                "The only worker pools that may hold the index. By default, all that are not dedicated.")
        @Nullable
        List<String> pools) {
    public Duration tolerableLag() {
        return Duration.parse("PT" + maxLag);
    }
}
