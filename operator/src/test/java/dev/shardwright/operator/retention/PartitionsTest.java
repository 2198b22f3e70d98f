package dev.shardwright.operator.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.operator.engine.expiry.Partition;
import dev.shardwright.operator.engine.expiry.Shape;
import dev.shardwright.operator.engine.expiry.TimeColumn.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionsTest {
    private static final LocalDateTime START = LocalDateTime.parse("2027-01-01T00:00");
    private static final Policy BERLIN = PolicyTest.policy(Type.Timestamptz, "1d", "0 3 * * *", "Europe/Berlin", null);

    private static Shape shape(boolean hasDefault, List<List<Partition>> shards) {
        return new Shape(true, shards, hasDefault, false, false, false, List.of());
    }

    private static Instant utc(LocalDateTime time) {
        return time.toInstant(ZoneOffset.UTC);
    }

    @Property(seed = "1", tries = 1000)
    void onlyWhollyExpiredPartitionsAreDroppedAndNeverTheNewest(
            @ForAll long seed, @ForAll @IntRange(min = -5, max = 40) int day) {
        var random = new Random(seed);
        var partitions = new ArrayList<Partition>();
        LocalDateTime from = random.nextBoolean() ? LocalDateTime.MIN : START;
        for (int n = 1; n <= 8; n++) {
            LocalDateTime to = n == 8 && random.nextBoolean() ? LocalDateTime.MAX : START.plusDays(4L * n);
            if (random.nextInt(4) > 0) {
                partitions.add(new Partition("s", "p" + n, from, to));
            }
            from = to;
        }
        LocalDateTime limit = START.plusDays(day);
        Expired expired = Expired.of(shape(false, List.of(partitions)), limit);

        assertThat(expired.before()).isBeforeOrEqualTo(limit);
        assertThat(expired.partitions())
                .isEqualTo(partitions.stream()
                        .limit(Math.max(0, partitions.size() - 1))
                        .filter(partition -> !partition.to().isAfter(limit))
                        .toList());
        assertThat(partitions)
                .filteredOn(partition ->
                        partition.to().isAfter(limit) && !partition.to().equals(LocalDateTime.MAX))
                .allMatch(partition -> !partition.from().isBefore(expired.before()));
    }

    @ParameterizedTest
    @CsvSource({
        // Months and days in Berlin, across the change to summer time; a quarter and a week in UTC; six hours.
        "2027-01-31T23:00, 2027-02-28T23:00, 2027-03-31T22:00, t_p20270301",
        "2027-03-26T23:00, 2027-03-27T23:00, 2027-03-28T22:00, t_p20270328",
        "2027-01-01T00:00, 2027-04-01T00:00, 2027-07-01T00:00, t_p20270401",
        "2027-03-22T00:00, 2027-03-29T00:00, 2027-04-05T00:00, t_p20270329",
        "2027-01-01T00:00, 2027-01-01T06:00, 2027-01-01T12:00, t_p20270101_0600"
    })
    void theNextIsAsWideAsTheNewest(LocalDateTime from, LocalDateTime to, LocalDateTime next, String name) {
        Shape shape = shape(false, List.of(List.of(new Partition("s", "p", from, to))));
        assertThat(Ahead.of(shape, BERLIN, "t", utc(from)).partitions()).startsWith(new Partition("s", name, to, next));
    }

    @Property(seed = "1", tries = 500)
    void partitionsAheadLeaveNoGapAndAnInterruptedRoundIsFinishedAlike(
            @ForAll @IntRange(min = 1, max = 800) int hours,
            @ForAll @IntRange(max = 5000) int later,
            @ForAll @IntRange(min = 1, max = 31) int letters,
            @ForAll boolean hasDefault) {
        var newest = new Partition("s", "p", START, START.plusHours(hours));
        LocalDateTime now = START.plusHours(later);
        String table = "é".repeat(letters);
        List<Partition> made = Ahead.of(shape(hasDefault, List.of(List.of(newest))), BERLIN, table, utc(now))
                .partitions();

        assertThat(made).hasSizeBetween(2, 52).extracting(Partition::name).doesNotHaveDuplicates();
        assertThat(made).allMatch(partition -> partition.name().getBytes(UTF_8).length <= 63);
        assertThat(made.getLast().to()).isAfterOrEqualTo(now.plusDays(2));
        for (int n = 1; n < made.size(); n++) {
            assertThat(made.get(n).from()).isEqualTo(made.get(n - 1).to());
        }
        if (hasDefault) {
            assertThat(made.getFirst().from()).isAfter(now);
        } else {
            assertThat(made.getFirst().from()).isBeforeOrEqualTo(now.isAfter(newest.to()) ? now : newest.to());
        }

        Shape half = shape(hasDefault, List.of(List.of(newest), List.of(newest, made.getFirst())));
        assertThat(Ahead.of(half, BERLIN, table, utc(now.plusDays(90))).partitions())
                .startsWith(made.getFirst());
        Shape whole = shape(
                hasDefault,
                List.of(Stream.concat(Stream.of(newest), made.stream()).toList()));
        assertThat(Ahead.of(whole, BERLIN, table, utc(now))).isEqualTo(new Ahead(List.of(), null));
    }

    @Test
    void aMigrationThatHasReachedOnlySomeShardsIsLeftToFinish() {
        var newest = new Partition("s", "p", START, START.plusDays(1));
        var theirs = new Partition("s", "theirs", START.plusDays(1), START.plusDays(2));
        Ahead ahead =
                Ahead.of(shape(false, List.of(List.of(newest), List.of(newest, theirs))), BERLIN, "t", utc(START));
        assertThat(ahead.partitions()).isEmpty();
        assertThat(ahead.obstacle()).contains("only some shards");
    }
}
