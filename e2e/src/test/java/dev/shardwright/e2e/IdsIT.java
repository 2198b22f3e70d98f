package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.router.Router;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdsIT {
    @Test
    void aColumnGetsIdsThatTellTheirTimeAndGenerator() throws SQLException {
        try (var scratch = new Scratch()) {
            Shop shop = scratch.shop();
            shop.sql("""
                    CREATE TABLE t.users (id bigint PRIMARY KEY, age int);
                    CREATE TABLE t.posts (author bigint, "Id" bigserial, PRIMARY KEY (author, "Id"));
                    CREATE TABLE t.likes (author bigint, id int)""");
            scratch.apply(
                    Manifests.distributed("users", "table: t.users, shardKey: id, shards: 3, snowflakeId: id"),
                    Manifests.distributed(
                            "posts", "table: t.posts, shardKey: author, colocateWith: users, snowflakeId: Id"),
                    Manifests.distributed(
                            "likes", "table: t.likes, shardKey: author, colocateWith: users, snowflakeId: id"));
            scratch.await("users", "Distributed");
            scratch.await("posts", "Distributed");
            assertThat(scratch.await("likes", "UnsupportedColumn")).contains("id is integer");

            String began = shop.sql("SELECT now()").getFirst();
            for (long author = 0; author < 9; author++) {
                shop.sqlFor(
                        "t.posts",
                        author,
                        "INSERT INTO t.posts (author) VALUES (%d), (%<d); INSERT INTO t.users (age) VALUES (1)"
                                .formatted(author));
            }
            assertThat(shop.sql("""
                    SELECT count(DISTINCT id), count(DISTINCT generator), bool_and(at <= now() AND id >= shardwright.first_id_at('%s'))
                    FROM (SELECT id FROM t.users UNION ALL SELECT "Id" FROM t.posts OFFSET 0) ids, shardwright.decode_id(id)""".formatted(began)))
                    .containsExactly(EngineProbe.ENGINE == EngineName.Citus ? "27|1|t" : "27|3|t");
        }
    }

    @Test
    void noIdRepeatsWhenTheClockStandsStillOrStepsBack() {
        Shop shop = SharedShop.get();
        try (Session clock = shop.connectAsSuperuser(Shop.COORDINATOR)) {
            String real = clock.run("SELECT pg_get_functiondef('shardwright.id_clock'::regproc)")
                    .getFirst();
            clock.run("""
                    SET citus.enable_ddl_propagation = off;
                    CREATE SEQUENCE shardwright.test_clock;
                    GRANT SELECT ON shardwright.test_clock TO app;
                    CREATE OR REPLACE FUNCTION shardwright.id_clock() RETURNS bigint RETURN pg_sequence_last_value('shardwright.test_clock')""");
            try {
                long start = Long.parseLong(
                        clock.run("SELECT setval('shardwright.test_clock', shardwright.id_millisecond(now()))")
                                .getFirst());
                List<Long> stillClock = draw(shop, () -> {});
                assertThat(stillClock.stream().map(id -> id >> 22).distinct())
                        .as("the milliseconds that were borrowed")
                        .hasSizeBetween(stillClock.size() / 4096, stillClock.size() / 4096 + 2)
                        .contains(start);

                // Ahead of the last id, so that all sessions race to catch up, and then far behind it.
                List<Long> jumpingClock = draw(shop, () -> clock.run("""
                        SELECT setval('shardwright.test_clock', (shardwright.last_tick() >> 12) + 1), pg_sleep(0.001),
                               setval('shardwright.test_clock', %d - 3600000)""".formatted(start)));
                assertThat(new HashSet<>(Stream.concat(stillClock.stream(), jumpingClock.stream())
                                .toList()))
                        .hasSize(2 * stillClock.size());
            } finally {
                clock.run(real + "; DROP SEQUENCE shardwright.test_clock");
            }
        }
    }

    private static List<Long> draw(Shop shop, Runnable meanwhile) {
        Supplier<List<Long>> writer =
                () -> shop.sql("SELECT shardwright.next_id() FROM generate_series(1, 20000)").stream()
                        .map(Long::valueOf)
                        .toList();
        List<CompletableFuture<List<Long>>> writers = Stream.generate(
                        () -> CompletableFuture.supplyAsync(writer, task -> new Thread(task).start()))
                .limit(6)
                .toList();
        while (!writers.stream().allMatch(CompletableFuture::isDone)) {
            meanwhile.run();
            Thread.yield();
        }
        return writers.stream()
                .map(CompletableFuture::join)
                .peek(ids -> assertThat(ids).isSorted())
                .flatMap(List::stream)
                .toList();
    }

    @Test
    @OnlyOn(EngineName.Postgres)
    void routersLeaseNumbersOfTheirOwnAndGiveThemBack() throws SQLException {
        Shop shop = SharedShop.get();
        String url = shop.namespace().secret("shop-app", "jdbc-uri");
        String leased = "SELECT number FROM shardwright.generator WHERE number >= 768 AND holder IS NOT NULL";
        try (Router one = Router.connect(url);
                Router other = Router.connect(url)) {
            List<String> generators = shop.sql("""
                    SELECT generator FROM unnest(ARRAY[%d, %d]) id, shardwright.decode_id(id) WHERE at BETWEEN now() - interval '1 minute' AND now() + interval '1s'""".formatted(one.nextId(), other.nextId()));
            assertThat(generators)
                    .hasSize(2)
                    .doesNotHaveDuplicates()
                    .containsExactlyInAnyOrderElementsOf(shop.sql(leased));
        }
        assertThat(shop.sql(leased)).isEmpty();
    }
}
