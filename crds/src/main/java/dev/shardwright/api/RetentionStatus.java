package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a retention policy would remove, and what it has. */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RetentionStatus(
        @JsonPropertyDescription("What the policy would remove, while it is not confirmed.") @Nullable
        Report report,

        @JsonPropertyDescription("The last run that finished.") @Nullable
        Run lastRun,

        @JsonPropertyDescription("When the next run is due, or the one under way was, in RFC 3339 form.") @Nullable
        String nextRun) {

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Report(
            @JsonPropertyDescription("Put this in spec.retention.confirm to let the policy act.")
            String token,

            @JsonPropertyDescription("When the rows were counted, in RFC 3339 form.")
            String countedAt,

            @JsonPropertyDescription("The rows counted are those with less than this in the column.")
            String before,

            @JsonPropertyDescription("How many of the table's rows have expired, with those in the partitions to drop.")
            long rows,

            @JsonPropertyDescription("How many of those a foreign key keeps for now.")
            long held,

            @JsonPropertyDescription("How many partitions would be dropped.")
            int partitions,

            @JsonPropertyDescription(
                    "What foreign keys, triggers and rules would then do to other rows, which are not counted.")
            List<String> cascades) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Run(
            @JsonPropertyDescription("When it finished, in RFC 3339 form.")
            String finishedAt,

            @JsonPropertyDescription("It removed the rows with less than this in the column.")
            String before,

            @JsonPropertyDescription("How many rows it deleted, apart from cascades and dropped partitions.")
            long rows,

            @JsonPropertyDescription("How many expired rows a foreign key or a trigger's error kept.")
            long held,

            @JsonPropertyDescription("How many partitions it dropped.")
            int partitions) {}
}
