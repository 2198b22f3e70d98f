package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
        value = "!(has(self.shards) && has(self.colocateWith))",
        message = "a colocated table has the shards of the table that it joins: remove shards")
@ValidationRule(
        value =
                "has(self.colocateWith) ? has(oldSelf.colocateWith) && self.colocateWith == oldSelf.colocateWith : !has(oldSelf.colocateWith)",
        message =
                "colocateWith is immutable: if the table is not distributed yet, delete this resource and create it again")
@ValidationRule(
        value = "has(self.ranges) == (self.strategy == 'Range' && !has(self.colocateWith))",
        message = "ranges go with strategy: Range, and without colocateWith: give both or neither")
@ValidationRule(
        value = "has(self.lists) == (self.strategy == 'List' && !has(self.colocateWith))",
        message = "lists go with strategy: List, and without colocateWith: give both or neither")
@ValidationRule(
        value = "!has(self.shards) || self.strategy == 'Hash'",
        message = "each of the ranges or lists is one shard: remove shards")
@ValidationRule(
        value =
                "!has(self.colocateWith) || !(has(self.pools) || has(self.shardsPerWorker) || has(self.maxShardSize) || has(self.minShardSize))",
        message =
                "pools, shardsPerWorker, maxShardSize and minShardSize are for the whole colocation group: set them on its first table")
@ValidationRule(
        value = "!has(self.shardsPerWorker) || self.strategy == 'Hash'",
        message = "shardsPerWorker goes with strategy: Hash: remove it")
@ValidationRule(
        value = "!has(self.maxShardSize) || self.strategy != 'List'",
        message = "only you can say how to divide a list: remove maxShardSize, and edit lists")
@ValidationRule(
        value =
                "!has(self.minShardSize) || has(self.maxShardSize) && isQuantity(self.minShardSize) && isQuantity(self.maxShardSize)"
                        + " && !quantity(self.minShardSize).add(quantity(self.minShardSize)).isGreaterThan(quantity(self.maxShardSize))",
        message = "minShardSize needs a maxShardSize of at least twice as much, or merges and splits would take turns")
public record DistributedTableSpec(
        @Required
        @Size(min = 1, max = 40)
        @ValidationRule(value = "self == oldSelf", message = TableResource.CLUSTER_IMMUTABLE)
        @JsonPropertyDescription(TableResource.CLUSTER_DOC)
        String cluster,

        @Required
        @Size(min = 1, max = 260)
        @ValidationRule(value = "self == oldSelf", message = TableResource.TABLE_IMMUTABLE)
        @JsonPropertyDescription(TableResource.TABLE_DOC)
        String table,

        @Required
        @Size(min = 1, max = 130)
        @ValidationRule(
                value = "self == oldSelf",
                message =
                        "shardKey is immutable: if the table is not distributed yet, delete this resource and create it again")
        @JsonPropertyDescription("The column whose value decides a row's shard. Immutable.")
        String shardKey,

        @Default("Hash")
        @ValidationRule(value = "self == oldSelf", message = "strategy is immutable: create another table")
        @JsonPropertyDescription(
                "How the shard key maps to shards: Hash, or on the engine Postgres also Range or List. A colocated table follows the one that it joins. Immutable.")
        Strategy strategy,

        @Min(1)
        @Max(Limits.SHARDS_PER_TABLE)
        @JsonPropertyDescription("The least number of shards; " + DEFAULT_SHARDS
                + " at first by default. Raising it plans splits, and lowering it merges. Not for a colocated table.")
        @Nullable
        Integer shards,

        @Size(min = 1, max = Limits.SHARD_DATABASES)
        @JsonPropertyDescription("For Range: the shards, in ascending order. Each begins where the one before it ends.")
        @Nullable
        List<KeyRange> ranges,

        @Size(min = 1, max = Limits.SHARD_DATABASES)
        @ValidationRule(
                value = "size(self.filter(shard, !has(shard.values))) <= 1",
                message = "only one shard can take the other keys: keep one default")
        @JsonPropertyDescription("For List: the shards.")
        @Nullable
        List<KeyList> lists,

        @Size(min = 1, max = 253)
        @JsonPropertyDescription(
                "Another DistributedTable, by its resource's name. Rows with equal shard keys then share a worker, and move together. Immutable.")
        @Nullable
        String colocateWith,

        @Size(min = 1, max = Limits.POOLS)
        @JsonPropertyDescription(
                "The only worker pools that may hold the colocation group. By default, all that are not dedicated.")
        @Nullable
        List<String> pools,

        @Min(1)
        @Max(Limits.SHARDS_PER_TABLE)
        @JsonPropertyDescription("For Hash: the least number of shards for each worker that may hold them.")
        @Nullable
        Integer shardsPerWorker,

        @Size(max = 24)
        @ValidationRule(value = SIZE_RULE, message = SIZE_REFUSAL)
        @JsonPropertyDescription("A split is proposed for a shard group that grows past this size.")
        @Nullable
        String maxShardSize,

        @Size(max = 24)
        @ValidationRule(value = SIZE_RULE, message = SIZE_REFUSAL)
        @JsonPropertyDescription(
                "On the engine Postgres, a merge is proposed for the halves of such a split once both are below this size.")
        @Nullable
        String minShardSize,

        @Size(min = 1, max = 130)
        @JsonPropertyDescription(
                "A bigint column, whose default becomes a time-ordered id that is unique across the shards. Removing this field leaves the default.")
        @Nullable
        String snowflakeId,

        @JsonPropertyDescription("Removes rows past an age, once the policy is confirmed.") @Nullable
        Retention retention) {

    private static final String SIZE_RULE = "isQuantity(self) && !quantity(self).isLessThan(quantity('1Mi'))";
    private static final String SIZE_REFUSAL = "write a size of at least 1Mi with its unit, such as 50Gi";
    private static final String POOLS_DOC = "The only worker pools that may hold this shard's keys.";

    public static final int DEFAULT_SHARDS = 32;

    static DistributedTableSpec hashed(
            String cluster, String table, String shardKey, int shards, @Nullable List<String> pools) {
        return new DistributedTableSpec(
                cluster, table, shardKey, Strategy.Hash, shards, null, null, null, pools, null, null, null, null, null);
    }

    /** Whether it holds any of its shards to some pools. */
    public boolean namesPools() {
        return pools != null
                || (ranges != null && ranges.stream().anyMatch(range -> range.pools() != null))
                || (lists != null && lists.stream().anyMatch(list -> list.pools() != null));
    }

    public enum Strategy {
        Hash,
        Range,
        List
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record KeyRange(
            @JsonPropertyDescription("The shard's lowest key. The first shard may leave it out.") @Nullable
            String from,

            @JsonPropertyDescription("The first key past the shard. The last shard may leave it out.") @Nullable
            String to,

            @Size(min = 1, max = Limits.POOLS) @JsonPropertyDescription(POOLS_DOC) @Nullable
            List<String> pools) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.values) != (has(self.default) && self.default)",
            message = "a shard has either values or default: true")
    public record KeyList(
            @Size(min = 1, max = 10_000) @JsonPropertyDescription("The shard's keys.") @Nullable
            List<String> values,

            @JsonProperty("default")
            @JsonPropertyDescription("Whether the shard takes every key that no other lists.")
            @Nullable
            Boolean fallback,

            @Size(min = 1, max = Limits.POOLS) @JsonPropertyDescription(POOLS_DOC) @Nullable
            List<String> pools) {}
}
