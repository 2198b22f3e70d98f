package dev.shardwright.operator.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.shardwright.operator.engine.Digests;
import dev.shardwright.operator.engine.expiry.Partition;
import dev.shardwright.operator.engine.expiry.Shape;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAmount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The partitions to make next, oldest first.
 *
 * @param obstacle why none can be made, with the remedy
 */
record Ahead(List<Partition> partitions, @Nullable String obstacle) {
    private static final int WIDTHS = 3;
    /** No DDL runs while shards move, and a plan may take long. */
    private static final Duration AT_LEAST = Duration.ofDays(2);

    private static final int NAME_BYTES = 63;

    /** @param zone whose calendar the width counts in */
    private record Width(TemporalAmount amount, ZoneId zone) {
        static Width of(Partition newest, List<ZoneId> zones) {
            for (ZoneId zone : zones) {
                LocalDateTime from = in(zone, newest.from()).toLocalDateTime();
                LocalDateTime to = in(zone, newest.to()).toLocalDateTime();
                if (from.toLocalTime().equals(LocalTime.MIDNIGHT)
                        && to.toLocalTime().equals(LocalTime.MIDNIGHT)) {
                    return new Width(
                            from.getDayOfMonth() == 1 && to.getDayOfMonth() == 1
                                    ? Period.ofMonths((int) ChronoUnit.MONTHS.between(from, to))
                                    : Period.ofDays((int) ChronoUnit.DAYS.between(from, to)),
                            zone);
                }
            }
            return new Width(Duration.between(newest.from(), newest.to()), ZoneOffset.UTC);
        }

        static ZonedDateTime in(ZoneId zone, LocalDateTime value) {
            return value.atZone(ZoneOffset.UTC).withZoneSameInstant(zone);
        }

        LocalDateTime after(LocalDateTime value) {
            ZonedDateTime start = in(zone, value);
            ZonedDateTime end = amount instanceof Period period
                    ? start.toLocalDate().plus(period).atStartOfDay(zone)
                    : start.plus(amount);
            return LocalDateTime.ofInstant(end.toInstant(), ZoneOffset.UTC);
        }

        String suffix(LocalDateTime from) {
            String pattern = amount instanceof Period ? "'_p'yyyyMMdd" : "'_p'yyyyMMdd_HHmm";
            return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(in(zone, from));
        }
    }

    /** @param table the table's own name, without its schema */
    static Ahead of(Shape shape, Policy policy, String table, Instant instant) {
        Set<Partition> anywhere =
                shape.partitions().stream().flatMap(List::stream).collect(toSet());
        Optional<Partition> found = anywhere.stream()
                .filter(partition -> shape.partitions().stream().allMatch(shard -> shard.contains(partition)))
                .max(Comparator.comparing(Partition::from));
        if (!shape.byTime()
                || found.filter(last -> last.to().equals(LocalDateTime.MAX)).isPresent()) {
            return new Ahead(List.of(), null);
        }
        if (found.isEmpty() || found.get().from().equals(LocalDateTime.MIN)) {
            return blocked("none with two bounds shows how wide they are: create one");
        }
        Partition newest = found.get();
        if (shape.nested()) {
            return blocked("the newest is partitioned itself: create them in your migrations");
        }
        if (Duration.between(newest.from(), newest.to()).toHours() < 1) {
            return blocked("the newest is narrower than an hour: create a wider one");
        }
        Width width =
                Width.of(newest, policy.zoned() ? List.of(policy.zone(), ZoneOffset.UTC) : List.of(ZoneOffset.UTC));
        LocalDateTime now = policy.value(instant);
        LocalDateTime horizon = now;
        for (int n = 0; n < WIDTHS; n++) {
            horizon = width.after(horizon);
        }

        Set<LocalDateTime> begun = anywhere.stream().map(Partition::from).collect(toSet());
        var wanted = new ArrayList<Partition>();
        LocalDateTime from = newest.to();
        while (!from.isAfter(horizon) || from.isBefore(now.plus(AT_LEAST))) {
            LocalDateTime to = width.after(from);
            // Today's rows go to a DEFAULT partition already, and one of them would stop the DDL on only some shards.
            boolean needed = shape.hasDefault() ? from.isAfter(now.plusMinutes(5)) : to.isAfter(now);
            if (needed || begun.contains(from)) {
                wanted.add(new Partition(newest.schema(), name(table, width.suffix(from)), from, to));
            }
            from = to;
        }
        boolean foreign =
                anywhere.stream().anyMatch(other -> other.to().isAfter(newest.to()) && !wanted.contains(other));
        return foreign ? blocked("only some shards have the newest: finish that migration") : new Ahead(wanted, null);
    }

    private static Ahead blocked(String obstacle) {
        return new Ahead(List.of(), obstacle);
    }

    /** PostgreSQL would cut off the end, which is what tells them apart. */
    private static String name(String table, String suffix) {
        if ((table + suffix).getBytes(UTF_8).length <= NAME_BYTES) {
            return table + suffix;
        }
        String end = "_" + Digests.of(List.of(table)).substring(7, 13) + suffix;
        String start = table;
        while ((start + end).getBytes(UTF_8).length > NAME_BYTES) {
            start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
        }
        return start + end;
    }
}
