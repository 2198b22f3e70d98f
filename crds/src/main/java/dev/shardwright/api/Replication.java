package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node's primary and standbys. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Replication(
        @Required @JsonPropertyDescription("The pod that takes the writes.")
        String primary,

        @Required @JsonPropertyDescription("PostgreSQL's timeline, which every promotion raises.")
        long timeline,

        @Default("[]") @JsonPropertyDescription("The pods that follow the primary.")
        List<String> standbys,

        @JsonPropertyDescription("The standby that confirms each commit, and the only one that can take over.")
        @Nullable
        String synchronous,

        @JsonPropertyDescription("Why a switchover is due. Meanwhile no step of a plan starts.") @Nullable
        String switchover) {}
