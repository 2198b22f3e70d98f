package dev.shardwright.operator.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwright.api.Retention;
import dev.shardwright.operator.engine.expiry.TimeColumn;
import dev.shardwright.operator.engine.expiry.TimeColumn.Type;
import dev.shardwright.operator.kube.Refusal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
    static final List<String> ZONES =
            List.of("UTC", "Europe/Berlin", "America/Havana", "America/Santiago", "Australia/Lord_Howe");

    static Policy policy(Type type, String age, String schedule, String zone, @Nullable String confirm) {
        return Policy.of(
                new TimeColumn("public.t", "at", type, "id"), new Retention("at", age, schedule, zone, confirm));
    }

    @ParameterizedTest
    @CsvSource({
        "6m, 0 3 * * *, UTC, InvalidAge",
        "0d, 0 3 * * *, UTC, InvalidAge",
        "1d, 61 3 * * *, UTC, InvalidSchedule",
        "1d, */0 3 * * *, UTC, InvalidSchedule",
        "1d, 0 3 * *, UTC, InvalidSchedule",
        "1d, 0 3 * Smarch *, UTC, InvalidSchedule",
        "1d, 0 3 * * -, UTC, InvalidSchedule",
        "1d, 0 3 * * /, UTC, InvalidSchedule",
        "1d, 1- 3 * * *, UTC, InvalidSchedule",
        "1d, 0 3 30 2 *, UTC, InvalidSchedule",
        "1d, 0 3 * * *, Mars/Olympus, InvalidTimeZone"
    })
    void aPolicyThatCannotWorkIsRefused(String age, String schedule, String zone, String reason) {
        assertThatThrownBy(() -> policy(Type.Date, age, schedule, zone, null))
                .isInstanceOfSatisfying(
                        Refusal.class,
                        refusal -> assertThat(refusal.verdict().reason()).isEqualTo(reason));
    }

    @ParameterizedTest
    @CsvSource({
        "0 3 * * *, 2027-01-05T02:00:00Z, 2027-01-06T02:00:00Z",
        "0 3 * * sun, 2027-01-05T00:00:00Z, 2027-01-10T02:00:00Z",
        "0 3 * * 7, 2027-01-05T00:00:00Z, 2027-01-10T02:00:00Z",
        "0 3 20 * 0, 2027-01-05T00:00:00Z, 2027-01-10T02:00:00Z",
        "0 3 29 2 *, 2027-01-05T00:00:00Z, 2028-02-29T02:00:00Z",
        "0 3 * * *, 2027-03-27T02:00:00Z, 2027-03-28T01:00:00Z",
        "30 2 * * *, 2027-10-31T00:30:00Z, 2027-11-01T01:30:00Z"
    })
    void theScheduleFollowsItsZone(String schedule, Instant after, Instant next) {
        assertThat(policy(Type.Date, "1d", schedule, "Europe/Berlin", null).next(after))
                .isEqualTo(next);
    }

    @Property(seed = "1", tries = 3000)
    void noRowExpiresBeforeItsAgeEvenWhenClocksChange(
            @ForAll Type type,
            @ForAll @IntRange(min = 1, max = 4) int zone,
            @ForAll boolean secondChange,
            @ForAll @IntRange(min = -90, max = 90) int minutes) {
        Policy policy = policy(type, "48h", "0 3 * * *", ZONES.get(zone), null);
        Instant oldest = policy.zone()
                .getRules()
                .nextTransition(Instant.parse(secondChange ? "2027-07-01T00:00:00Z" : "2027-01-01T00:00:00Z"))
                .getInstant()
                .plus(Duration.ofMinutes(minutes));
        LocalDateTime limit = policy.limit(oldest.plus(Duration.ofHours(48)));

        for (int younger = 0; younger < 150; younger++) {
            assertThat(stored(policy, oldest.plus(Duration.ofMinutes(younger)))).isAfterOrEqualTo(limit);
        }
        assertThat(stored(policy, oldest.minus(Duration.ofHours(type == Type.Date ? 26 : 3))))
                .isBefore(limit);
    }

    private static LocalDateTime stored(Policy policy, Instant instant) {
        LocalDateTime value = policy.value(instant);
        return policy.column().type() == Type.Date ? value.toLocalDate().atStartOfDay() : value;
    }
}
