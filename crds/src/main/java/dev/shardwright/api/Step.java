package dev.shardwright.api;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One thing that a plan does. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Step(
        @Required @JsonPropertyDescription("The step's place in the plan, from 1.")
        int number,

        @Required
        @JsonPropertyDescription(
                "Replicate copies the reference tables to a worker. Move takes a shard group to another worker. Split and Merge replace shard groups with others. Distribute spreads tables for the first time. RemoveWorker deregisters and stops an empty worker. AbandonWorker does so to a lost one, whose shard groups are made again, empty.")
        Type type,

        @JsonPropertyDescription("The shard group that a Move takes, or the first that a Split or a Merge reads.")
        @Nullable
        String shardGroup,

        @JsonPropertyDescription("The worker that a Move leaves, or that RemoveWorker or AbandonWorker removes.")
        @Nullable
        String source,

        @JsonPropertyDescription("The worker that a Move or a Replicate copies to.") @Nullable
        String target,

        @Default("[]") @JsonPropertyDescription("The tables whose rows are copied, or that lose rows to AbandonWorker.")
        List<String> tables,

        @Default("[]")
        @JsonPropertyDescription(
                "How a Distribute lays out each of its tables. For a Split or a Merge, a digest of the rules that call for it.")
        List<String> layouts,

        @Default("0") @JsonPropertyDescription("The bytes to copy, as measured when the plan was made.")
        long bytes,

        @JsonPropertyDescription(
                "Present if writes wait for the whole step, and says why. Otherwise they wait for its cutover, and for a BlockingChecksum.")
        @Nullable
        String blocksWrites,

        @JsonPropertyDescription(
                "Whether the step compares both copies before it commits: None, Checksum, or BlockingChecksum, for which its writes wait.")
        @Nullable
        Verification verification,

        @JsonPropertyDescription("What a Split or a Merge reads and makes.") @Nullable
        Reshard reshard,

        @JsonPropertyDescription(
                "The shard groups whose rows AbandonWorker gives up; the first 2000, if there are more.")
        @Nullable
        List<String> lostShardGroups) {

    public enum Verification {
        None,
        Checksum,
        BlockingChecksum
    }

    /** In the order in which a plan takes them. */
    public enum Type {
        Replicate,
        Split,
        Merge,
        Move,
        Distribute,
        RemoveWorker,
        AbandonWorker
    }

    public Step numbered(int newNumber) {
        return new Step(
                newNumber,
                type,
                shardGroup,
                source,
                target,
                tables,
                layouts,
                bytes,
                blocksWrites,
                verification,
                reshard,
                lostShardGroups);
    }

    /** The shard groups that it reads. A step that has any may run beside others. */
    public List<String> shardGroups() {
        return reshard == null
                ? Stream.ofNullable(shardGroup).toList()
                : reshard.parents().stream().map(Reshard.Parent::shardGroup).toList();
    }

    /** The workers that it reads from, or removes. */
    public List<String> sources() {
        return reshard == null
                ? Stream.ofNullable(source).toList()
                : reshard.parents().stream().map(Reshard.Parent::worker).toList();
    }

    /** The bytes that it brings to each worker that it names. */
    public Map<String, Long> arrivals() {
        if (reshard == null) {
            return target == null ? Map.of() : Map.of(target, bytes);
        }
        return reshard.children().stream().collect(toMap(Reshard.Child::worker, Reshard.Child::bytes, Long::sum));
    }

    /** Whether writes wait for longer than a cutover. */
    public boolean holdsWrites() {
        return blocksWrites != null || verification == Verification.BlockingChecksum;
    }

    /** What the step does, in a few words. */
    public String summary() {
        return switch (type) {
            case Replicate -> "copy the reference tables to " + target;
            case Split, Merge -> requireNonNull(reshard).summary();
            case Move -> "move " + shardGroup + " from " + source + " to " + target;
            case Distribute -> "distribute " + String.join("; ", layouts);
            case RemoveWorker -> "remove " + source;
            case AbandonWorker -> "abandon " + source;
        };
    }
}
