package dev.shardwright.operator.retention;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.expiry.DeleteFailed;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Deletes one shard's rows in short transactions, and gets past those that cannot go. */
final class Batches<T> {
    private static final int MOST = 1000;
    /** A cutover waits for half a second. */
    private static final Duration SHORT = Duration.ofMillis(100);

    private static final int LOCKED_IN_A_ROW = 10;

    private final Consumer<List<T>> delete;
    private int size = 100;
    private int lockedInARow;
    private boolean skipped;
    private long held;

    /** @param delete runs one transaction */
    Batches(Consumer<List<T>> delete) {
        this.delete = delete;
    }

    void remove(List<T> rows) {
        int from = 0;
        while (from < rows.size()) {
            List<T> batch = rows.subList(from, Math.min(rows.size(), from + size));
            long start = System.nanoTime();
            attempt(batch);
            long took = System.nanoTime() - start;
            size = took > SHORT.toNanos() ? Math.max(10, size / 2) : Math.min(MOST, size * 2);
            from += batch.size();
            // The application gets the shard to itself for as long again.
            LockSupport.parkNanos(Math.min(took, Duration.ofSeconds(1).toNanos()));
        }
    }

    private void attempt(List<T> batch) {
        try {
            delete.accept(batch);
            lockedInARow = 0;
        } catch (RuntimeException e) {
            String state = Failure.of(e).sqlState();
            boolean refused = state.startsWith("23")
                    || state.startsWith("P0")
                    || (e instanceof DeleteFailed failed && failed.byTrigger());
            if (!refused && (state.equals("55P03") || state.equals("40P01"))) {
                skipped = true;
                if (++lockedInARow == LOCKED_IN_A_ROW) {
                    throw e;
                }
            } else if (batch.size() > 1 && (refused || state.equals("57014"))) {
                attempt(batch.subList(0, batch.size() / 2));
                attempt(batch.subList(batch.size() / 2, batch.size()));
            } else if (refused) {
                held++;
            } else {
                throw e;
            }
        }
    }

    /**
     * Returns how many rows a constraint or a trigger has kept.
     *
     * @throws Busy if some have to be tried again
     */
    long finish() {
        if (skipped) {
            throw new Busy("other transactions have locked some expired rows");
        }
        return held;
    }
}
