package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import org.jspecify.annotations.Nullable;

/** Something about a cluster or a table that a person should look at. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Finding(
        @Required @JsonPropertyDescription("What kind of finding it is, such as HotTenant.")
        String reason,

        @Required @JsonPropertyDescription("The evidence, and the remedy.")
        String message,

        @JsonPropertyDescription("A resource that applies the remedy, as JSON for kubectl apply.") @Nullable
        String manifest) {}
