package dev.shardwright.operator.engine.postgres;

import dev.shardwright.operator.engine.Busy;
import dev.shardwright.operator.engine.Failure;
import dev.shardwright.operator.engine.Waiting;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Holds the clients of a move's sources in the poolers for an instant, between their transactions. */
record Hold(Poolers poolers, Handle catalog, Move move, Replication replication) {
    /** How long clients may wait for the others to finish. The work itself then takes some milliseconds. */
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** Over a second, so that the poolers' own watch never takes two pauses for one that has lost its operator. */
    private static final Duration RESPITE = Duration.ofMillis(1500);

    /**
     * What to do. The first two run in one transaction on the catalog, which is rolled back unless they commit it. Either
     * may throw {@link Busy}, naming what it waits for, to be tried again.
     */
    interface Work {
        default void beforePause() {}

        void whilePaused();

        /** After an attempt that will be repeated. */
        default void undo() {}
    }

    /** Does the work at the first moment when no transaction is open and the targets are level, however long that takes. */
    void run(Work work) {
        while (true) {
            replication.catchUp();
            Optional<String> obstacle = replication.sources().stream()
                    .flatMap(source -> source.longTransaction().stream())
                    .findFirst();
            if (obstacle.isPresent()) {
                move.waitFor(catalog, obstacle.get());
                Waiting.sleep(Duration.ofMillis(200));
            } else if (replication.catchesUp(Instant.now().plus(PATIENCE.dividedBy(3)))) {
                obstacle = attempt(work);
                if (obstacle.isEmpty()) {
                    return;
                }
                poolers.close();
                work.undo();
                move.waitFor(catalog, obstacle.get());
                Waiting.sleep(RESPITE);
            } else {
                move.waitFor(catalog, "its copy to keep up with the writes");
            }
        }
    }

    /** Says what stood in the way, if anything did. */
    private Optional<String> attempt(Work work) {
        List<String> shards = move.sources().stream().map(Shard::name).toList();
        if (!poolers.prepare(catalog, shards)) {
            return Optional.of("every pooler to answer");
        }
        Lock.Pause.take(catalog);
        try {
            for (String shard : shards) {
                if (poolers.hasSessions(shard)) {
                    return Optional.of("the clients of " + shard + "_session to disconnect");
                }
            }
            // Should this process freeze behind the fence, the move soon counts as interrupted.
            catalog.begin().execute("SET LOCAL idle_in_transaction_session_timeout = '10s'");
            work.beforePause();
            whilePaused(shards, work::whilePaused);
            return Optional.empty();
        } catch (Busy e) {
            return Optional.of(Failure.of(e).message());
        } finally {
            if (catalog.isInTransaction()) {
                catalog.rollback();
            }
            Lock.Pause.release(catalog);
        }
    }

    private void whilePaused(List<String> shards, Runnable work) {
        try {
            Instant deadline = Instant.now().plus(PATIENCE);
            if (!poolers.pause(shards, deadline)
                    || !replication.sources().stream()
                            .allMatch(source ->
                                    Waiting.until(deadline, () -> ShardDatabases.deserted(source.handle(), false)))
                    || !replication.catchesUp(deadline)) {
                throw new Busy("a moment when all of its transactions end within " + PATIENCE.toMillis() + " ms");
            }
            work.run();
        } finally {
            poolers.resume(shards);
        }
    }
}
