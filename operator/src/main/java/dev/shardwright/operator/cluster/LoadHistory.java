package dev.shardwright.operator.cluster;

import static java.util.Objects.requireNonNull;

import dev.shardwright.api.Finding;
import dev.shardwright.operator.engine.Activity;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Placement;
import dev.shardwright.operator.engine.Sample;
import dev.shardwright.operator.engine.Shards;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns readings of PostgreSQL's counters into one cluster's {@link Load}. Only {@link #findings()} is for other threads. */
public final class LoadHistory {
    private static final Logger LOG = LoggerFactory.getLogger(LoadHistory.class);
    private static final int READINGS_PER_WINDOW = 10;
    /** Plans by load wait for the first interval. */
    private static final Duration FIRST_PERIOD = Duration.ofSeconds(10);

    private static final Duration SAMPLE_LIFETIME = Duration.ofMinutes(1);

    private record Counter(String worker, Activity total) {}

    /** What each shard group did between two readings, for those whose counters ran on. */
    private record Interval(Instant start, Instant end, Map<String, Activity> done) {
        double seconds() {
            return Duration.between(start, end).toMillis() / 1000.0;
        }
    }

    private record Sampled(Instant at, Sample sample) {}

    private final ArrayDeque<Interval> intervals = new ArrayDeque<>();
    private final Map<String, Counter> last = new HashMap<>();
    private final Map<String, Sampled> samples = new HashMap<>();
    private Instant lastAt = Instant.EPOCH;
    private volatile List<Finding> findings = List.of();

    public Duration period(Duration window) {
        Duration usual = window.dividedBy(READINGS_PER_WINDOW);
        return intervals.isEmpty() && !last.isEmpty() ? Collections.min(List.of(usual, FIRST_PERIOD)) : usual;
    }

    public boolean due(Instant now, Duration window) {
        return last.isEmpty() || !now.isBefore(lastAt.plus(period(window)));
    }

    /** A counter that has gone back was reset, and one on another worker is another counter: neither says anything. */
    public void record(
            Instant now, Duration window, List<Placement.Placed> shardGroups, Map<String, Activity> counters) {
        var before = Map.copyOf(last);
        var done = new HashMap<String, Activity>();
        last.clear();
        for (Placement.Placed group : shardGroups) {
            Activity total = counters.get(group.id());
            Counter earlier = before.get(group.id());
            if (total == null) {
                continue;
            }
            last.put(group.id(), new Counter(group.worker(), total));
            if (earlier != null && earlier.worker().equals(group.worker())) {
                Activity since = total.plus(earlier.total().times(-1));
                if (since.reads() >= 0 && since.writes() >= 0) {
                    done.put(group.id(), since);
                }
            }
        }
        if (!done.isEmpty() && now.isAfter(lastAt.plusMillis(1))) {
            intervals.add(new Interval(lastAt, now, done));
        }
        lastAt = now;
        intervals.removeIf(interval -> !interval.end().isAfter(now.minus(window)));
        samples.values().removeIf(sampled -> sampled.at().isBefore(now.minus(window)));
    }

    /** For when the counters have counted our own copying. */
    public void skipInterval() {
        last.clear();
    }

    /** Kept for a while, and left out of the load, since it reads rows too. There is none of a table that is locked. */
    public Optional<Sample> sample(Placement.Placed group, Shards shards) {
        Instant now = Instant.now();
        samples.values().removeIf(sampled -> sampled.at().isBefore(now.minus(SAMPLE_LIFETIME)));
        try {
            return Optional.of(samples.computeIfAbsent(group.id(), id -> {
                        last.remove(id);
                        return new Sampled(now, shards.sample(group));
                    })
                    .sample());
        } catch (JdbiException e) {
            LOG.debug("Could not sample {}: {}", group.id(), Failure.of(e).message());
            return Optional.empty();
        }
    }

    public Load load(Duration window, List<Placement.Placed> shardGroups) {
        if (intervals.isEmpty()) {
            return Load.UNKNOWN;
        }
        List<Interval> all = List.copyOf(intervals);
        Duration span = Duration.between(all.getFirst().start(), all.getLast().end());
        List<Map<String, Activity>> halves =
                List.of(rates(all.subList(0, all.size() / 2)), rates(all.subList(all.size() / 2, all.size())));
        boolean watched = span.compareTo(window) >= 0
                && halves.stream()
                        .allMatch(half -> shardGroups.stream().allMatch(group -> half.containsKey(group.id())));
        return new Load(span, rates(all), watched ? halves : List.of());
    }

    private static Map<String, Activity> rates(List<Interval> some) {
        var done = new HashMap<String, Activity>();
        var seconds = new HashMap<String, Double>();
        for (Interval interval : some) {
            interval.done().forEach((group, activity) -> {
                done.merge(group, activity, Activity::plus);
                seconds.merge(group, interval.seconds(), Double::sum);
            });
        }
        done.replaceAll((group, activity) -> activity.times(1 / requireNonNull(seconds.get(group))));
        return done;
    }

    public List<Finding> findings() {
        return findings;
    }

    public void setFindings(List<Finding> found) {
        findings = found;
    }
}
