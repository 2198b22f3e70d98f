package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** How far a move's targets are behind its sources. */
record Replication(List<Source> sources, List<Target> targets) {

    /** Whether all that the sources have committed arrives in time. */
    boolean catchesUp(Instant deadline) {
        List<UUID> markers = mark();
        return targets.stream().allMatch(target -> Waiting.until(deadline, () -> target.has(markers)));
    }

    /** For when clients are held, and the targets were level a moment ago. */
    void requireCaughtUp() {
        if (!catchesUp(Instant.now().plusMillis(300))) {
            throw new Busy("its copy to keep up with the writes");
        }
    }

    /** Waits for as long as replication works. */
    void catchUp() {
        List<UUID> markers = mark();
        for (Target target : targets) {
            Instant lastWorker = Instant.now();
            while (!Waiting.atMost(Duration.ofMillis(500), () -> target.has(markers))) {
                sources.forEach(Source::requireSlots);
                lastWorker = target.requireWorkers(lastWorker);
            }
        }
    }

    private List<UUID> mark() {
        return sources.stream().map(Source::mark).toList();
    }
}
