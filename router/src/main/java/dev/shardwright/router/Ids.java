package dev.shardwright.router;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes Snowflake ids under a generator number that is leased from the coordinator. */
final class Ids {
    private static final int SEQUENCE_BITS = 12;
    private static final int GENERATOR_BITS = 10;

    /** A lease lasts ten minutes. It is renewed from halfway on, so that a coordinator's restart goes unnoticed. */
    private static final long RENEW_MILLIS = 300_000;

    private static final long RETRY_MILLIS = 10_000;

    /** The milliseconds, since the ids' epoch, that are ours under a number: from one, and before another. */
    record Lease(int number, long from, long until) {}

    /** The coordinator. */
    interface Lessor {
        Lease lease() throws SQLException;

        void giveBack(long unusedFrom) throws SQLException;
    }

    private final Lessor lessor;
    private final LongSupplier nanoTime;
    private final Executor background;
    private @Nullable Lease lease;

    /** What turns our steady clock's milliseconds into the coordinator's. */
    private long skew;

    private long renewAt;
    private boolean closed;

    /** The last id's millisecond and sequence. It only rises. */
    private long tick;

    Ids(Lessor lessor, LongSupplier nanoTime, Executor background) {
        this.lessor = lessor;
        this.nanoTime = nanoTime;
        this.background = background;
    }

    synchronized long next() throws SQLException {
        if (closed) {
            throw new IllegalStateException("the router is closed");
        }
        if (lease == null || upcoming() >> SEQUENCE_BITS >= lease.until()) {
            adopt(lessor.lease());
        } else if (now() >= renewAt) {
            renewAt = now() + RETRY_MILLIS;
            background.execute(this::renew);
        }
        Lease held = requireNonNull(lease);
        long next = upcoming();
        if (next >> SEQUENCE_BITS >= held.until()) {
            throw new SQLException("the coordinator's clock is too far behind the last id", "55000");
        }
        tick = next;
        long millisecond = tick >> SEQUENCE_BITS;
        return (millisecond << GENERATOR_BITS | held.number()) << SEQUENCE_BITS | tick - (millisecond << SEQUENCE_BITS);
    }

    private long upcoming() {
        return Math.max(tick + 1, now() << SEQUENCE_BITS);
    }

    private long now() {
        return Math.floorDiv(nanoTime.getAsLong(), 1_000_000) + skew;
    }

    private void renew() {
        try {
            adopt(lessor.lease());
        } catch (SQLException e) {
            System.getLogger(Router.class.getName())
                    .log(System.Logger.Level.DEBUG, "Could not renew the lease for ids", e);
        }
    }

    private synchronized void adopt(Lease granted) {
        if (lease == null || lease.number() != granted.number()) {
            // From a new millisecond on, so that ids still rise under a lower number.
            tick = (Math.max((tick >> SEQUENCE_BITS) + 1, granted.from()) << SEQUENCE_BITS) - 1;
        }
        lease = granted;
        skew += granted.from() - now();
        renewAt = granted.until() - RENEW_MILLIS;
    }

    /** Frees the number at once. Otherwise its lease runs out. */
    synchronized void close() throws SQLException {
        closed = true;
        if (lease != null) {
            lease = null;
            lessor.giveBack((tick >> SEQUENCE_BITS) + 1);
        }
    }
}
