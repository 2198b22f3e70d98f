package dev.shardwright.operator.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Polls for things that PostgreSQL does not announce. */
public final class Waiting {
    private Waiting() {}

    /** Whether it held in time. It asks often at first, when clients may be waiting, and then less so. */
    public static boolean until(Instant deadline, BooleanSupplier holds) {
        Instant start = Instant.now();
        while (!holds.getAsBoolean()) {
            Instant now = Instant.now();
            if (now.isAfter(deadline)) {
                return false;
            }
            sleep(Duration.ofMillis(
                    Math.min(200, 1 + Duration.between(start, now).toMillis() / 10)));
        }
        return true;
    }

    public static boolean atMost(Duration patience, BooleanSupplier holds) {
        return until(Instant.now().plus(patience), holds);
    }

    public static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
