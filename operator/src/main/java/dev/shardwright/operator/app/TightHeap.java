package dev.shardwright.operator.app;

import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Collects the old generation once it has grown by half. The serial collector would first let garbage fill the largest
 * heap that it may have, which leaves the container little room for anything else.
 */
@Singleton
public final class TightHeap {
    private static final long SLACK = 24L << 20;

    private long live;

    void start(@Observes StartupEvent event) {
        var _ = Executors.newSingleThreadScheduledExecutor(
                        Thread.ofPlatform().name("heap").daemon().factory())
                .scheduleWithFixedDelay(this::look, 2, 2, TimeUnit.SECONDS);
    }

    private void look() {
        if (used() > live * 3 / 2 + SLACK) {
            System.gc();
            live = used();
        }
    }

    private static long used() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
