package dev.shardwright.operator.advisor;

import static java.util.Objects.requireNonNullElse;

import dev.shardwright.api.Finding;
import dev.shardwright.operator.claim.Claim;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the advisor knows of a cluster. A new operator knows only the findings in the statuses, and leaves them until it
 * has seen enough to judge.
 *
 * @param tables by their resources' UIDs, so that a table inherits nothing from an earlier one of its name
 */
record Memory(Reading reading, Map<String, Known> tables) {
    static final Memory EMPTY = new Memory(Reading.NONE, Map.of());

    private static final Duration REWORD_AFTER = Duration.ofMinutes(1);

    /** @param changed when its findings last did */
    record Known(History history, List<Finding> findings, Instant changed) {}

    static List<Finding> shown(Claim claim) {
        return requireNonNullElse(claim.resource().getStatus().findings(), List.of());
    }

    List<Finding> findings(Claim claim) {
        Known known = tables.get(claim.resource().getMetadata().getUid());
        boolean retained = claim.distribution().orElseThrow().retention() != null;
        return (known == null ? shown(claim) : known.findings())
                .stream()
                        .filter(finding -> !retained || !finding.reason().equals(Rule.FastGrowth.name()))
                        .toList();
    }

    Memory after(Reading next, List<Subject> subjects, Duration interval) {
        var resolver = Query.Resolver.of(subjects);
        var asked = new HashMap<String, List<Window.Asked>>();
        for (Reading.Use use : next.uses()) {
            resolver.queries(use.shape())
                    .forEach((id, query) ->
                            asked.computeIfAbsent(id, _ -> new ArrayList<>()).add(new Window.Asked(query, use)));
        }
        double seconds = reading.at().equals(Instant.EPOCH)
                ? interval.toSeconds()
                : Math.max(1, Duration.between(reading.at(), next.at()).toMillis()) / 1000.0;
        var updated = new HashMap<String, Known>();
        for (Subject subject : subjects) {
            Known known = tables.getOrDefault(subject.uid(), new Known(History.EMPTY, subject.shown(), Instant.EPOCH));
            Reading.Table table = next.tables().get(subject.id());
            if (table == null) {
                updated.put(subject.uid(), known);
            } else if (!table.followed()) {
                updated.put(subject.uid(), new Known(History.EMPTY, List.of(), known.changed()));
            } else {
                Window window = Window.between(
                        reading.tables().get(subject.id()),
                        table,
                        seconds,
                        asked.getOrDefault(subject.id(), List.of()));
                History history = known.history().plus(window, interval);
                boolean reword =
                        window.busy() && !next.at().isBefore(known.changed().plus(REWORD_AFTER));
                List<Finding> findings = Rule.findings(subject, table, history, known.findings(), reword);
                updated.put(
                        subject.uid(),
                        new Known(history, findings, findings.equals(known.findings()) ? known.changed() : next.at()));
            }
        }
        return new Memory(next, updated);
    }
}
