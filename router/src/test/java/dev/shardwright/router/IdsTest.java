package dev.shardwright.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdsTest {
    private final Random random = new Random(6);
    private long nanos = -5_000_000_000L;
    private long coordinatorMillis = 30_000_000_000L;
    private boolean away;
    private final Map<Integer, Long> usedUntil = new HashMap<>();
    private final Map<Integer, Object> holders = new HashMap<>();

    /** Like shardwright.lease_generator, with three numbers. */
    private final class Coordinator implements Ids.Lessor {
        @Override
        public Ids.Lease lease() throws SQLException {
            int number = IntStream.range(768, 771)
                    .boxed()
                    .filter(n ->
                            !away && (holders.getOrDefault(n, this) == this || usedUntil.get(n) < coordinatorMillis))
                    .min(Comparator.comparing(n -> holders.get(n) != this))
                    .orElseThrow(SQLException::new);
            long from = holders.put(number, this) == this
                    ? coordinatorMillis
                    : Math.max(coordinatorMillis, usedUntil.getOrDefault(number, 0L));
            return new Ids.Lease(number, from, usedUntil.merge(number, from + 600_000, Math::max));
        }

        @Override
        public void giveBack(long unusedFrom) {
            holders.keySet()
                    .removeIf(number ->
                            holders.get(number) == this && usedUntil.merge(number, unusedFrom, Math::min) > 0);
        }
    }

    private Ids router() {
        return new Ids(new Coordinator(), () -> nanos, Runnable::run);
    }

    private void pass(long milliseconds) {
        nanos += milliseconds * 1_000_000;
        coordinatorMillis += milliseconds;
    }

    @Test
    void aMillisecondThatRunsOutBorrowsTheNext() throws SQLException {
        Ids ids = router();
        long first = ids.next();
        assertThat(first).isEqualTo(coordinatorMillis << 22 | 768 << 12);
        for (int n = 1; n < 4096; n++) {
            assertThat(ids.next()).isEqualTo(first + n);
        }
        assertThat(ids.next()).isEqualTo(first + (1 << 22));
    }

    @Test
    void idsGoOnWithoutTheCoordinatorUntilTheLeaseEnds() throws SQLException {
        Ids ids = router();
        ids.next();
        away = true;
        pass(599_999);
        assertThat(ids.next() >> 22).isEqualTo(coordinatorMillis);
        pass(1);
        assertThatThrownBy(ids::next).isInstanceOf(SQLException.class);
    }

    @Test
    void noIdRepeatsWhateverRoutersAndClocksDo() throws SQLException {
        var seen = new HashSet<Long>();
        Ids[] routers = {router(), router(), router(), router()};
        long[] last = new long[routers.length];
        for (int step = 0; step < 200_000; step++) {
            int one = random.nextInt(routers.length);
            switch (random.nextInt(200)) {
                case 0 -> pass(random.nextInt(700_000));
                case 1 -> coordinatorMillis += random.nextInt(-100_000, 100_000);
                case 2 -> away = random.nextInt(4) == 0;
                case 3, 4 -> {
                    if (random.nextBoolean()) {
                        routers[one].close();
                    }
                    routers[one] = router();
                    last[one] = 0;
                }
                default -> {
                    for (long id : tryNext(routers[one])) {
                        assertThat(seen.add(id) && id > last[one])
                                .as("at step %d", step)
                                .isTrue();
                        last[one] = id;
                    }
                }
            }
        }
        assertThat(seen).hasSizeGreaterThan(50_000);
    }

    private static long[] tryNext(Ids router) {
        try {
            return new long[] {router.next()};
        } catch (SQLException refused) {
            return new long[0];
        }
    }
}
