package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import java.util.List;

/** What a Split or a Merge reads, and what it makes. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Reshard(
        @Required @JsonPropertyDescription("The colocation group.")
        String colocationGroup,

        @Required @JsonPropertyDescription("The shard groups that are read.")
        List<Parent> parents,

        @Required @JsonPropertyDescription("The shard groups that are made.")
        List<Child> children,

        @Default("false")
        @JsonPropertyDescription(
                "Whether the children take keys that had no shard group. The parent then only lends its schema, and stays.")
        boolean newKeys) {

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Parent(
            @Required @JsonPropertyDescription("Its name.") String shardGroup,

            @Required @JsonPropertyDescription("Where it is.")
            String worker) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Child(
            @Required @JsonPropertyDescription("The keys that it takes.")
            KeySet keys,

            @Required @JsonPropertyDescription("Where it is made.")
            String worker,

            @Default("false")
            @JsonPropertyDescription(
                    "Whether it is there because of maxShardSize, so that only minShardSize merges it.")
            boolean automatic,

            @Default("0") @JsonPropertyDescription("An estimate of its size.")
            long bytes) {}

    String summary() {
        String read = String.join(", ", parents.stream().map(Parent::shardGroup).toList());
        String made = String.join(
                "; ",
                children.stream()
                        .map(child -> "[" + child.keys().describe() + "] on " + child.worker())
                        .toList());
        if (newKeys) {
            return "add to " + colocationGroup + " " + made;
        }
        return (parents.size() > 1 ? "merge " : "split ") + read + " into " + made;
    }
}
