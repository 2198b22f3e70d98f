package dev.shardwright.operator.retention;

import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** How far a count or a run has come, so that a retry reads only the shards that are left. Losing it costs a scan. */
final class Progress {
    final Instant started;
    final Set<String> shardGroups = new HashSet<>();
    long rows;
    long held;
    int partitions;

    Progress(Instant started) {
        this.started = started;
    }
}
