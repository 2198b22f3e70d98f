package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record GlobalIndexStatus(
        @Default("-1") @JsonPropertyDescription(GENERATION_DOC)
        long observedGeneration,

        @Default("[]")
        @JsonPropertyDescription(
                CONDITIONS_DOC
                        + " InSync says whether the index is within maxLag. Placed says whether it has the shards and the pools that the spec asks for.")
        List<Condition> conditions,

        @JsonPropertyDescription("How many whole seconds the index is behind. It is refreshed at most once a minute.")
        @Nullable
        Long lagSeconds,

        @JsonPropertyDescription("How many of the table's shards the backfill has read, while one is under way.")
        @Nullable
        String backfill,

        @JsonPropertyDescription("When these figures last changed.") @Nullable
        String measuredAt)
        implements Reported {}
