package dev.shardwright.e2e;

import static dev.shardwright.e2e.Manifests.distributed;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.Advice;
import dev.shardwright.api.DistributedTable;
import dev.shardwright.api.Finding;
import dev.shardwright.api.ShardClusterSpec.EngineName;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The advisor, on real statistics. A low fillfactor makes tables large with few rows. */
class AdvisorIT {
    private static final boolean CITUS = EngineProbe.ENGINE == EngineName.Citus;
    private static final String COLUMNS =
            "(key bigint NOT NULL, email text, created_at timestamptz DEFAULT now(), filler char(330) DEFAULT '')";
    private static final String ROOMY = " WITH (fillfactor = 10);";
    /** Two to a page, which makes 78 MiB. */
    private static final int ROWS = 20_000;

    private final Scratch scratch = new Scratch();
    private final Shop shop = scratch.shop();

    @AfterEach
    void cleanUp() {
        annotate(Advice.INTERVAL_ANNOTATION + "-");
        scratch.close();
    }

    @Test
    void findsEveryKindOfTroubleInLargeTablesAndNoneInSmallOnes() {
        Stream.of("events", "few", "small").forEach(table -> shop.sql("CREATE TABLE t." + table + COLUMNS + ROOMY));
        String spread = CITUS ? "shards: 2" : "strategy: Range, ranges: [{to: 2}, {from: 2}]";
        scratch.apply(
                distributed("events", "table: t.events, shardKey: key, " + spread),
                distributed("few", "table: t.few, shardKey: key, colocateWith: events"),
                distributed("small", "table: t.small, shardKey: key, colocateWith: events"),
                distributed("missing", "table: t.missing, shardKey: key"));
        Stream.of("events", "few", "small").forEach(table -> scratch.await(table, "Distributed"));
        shop.sqlFor(
                "t.events",
                1,
                insert("events", "1", 1, ROWS) + insert("few", "1", 1, ROWS) + insert("small", "1", 1, 99));
        shop.sqlFor("t.events", 2, insert("events", "n", 2, 1000));
        everywhere("ANALYZE t.events, t.few, t.small");
        annotate(Advice.INTERVAL_ANNOTATION + "=1");

        var next = new AtomicLong(1000);
        try (Session reader = shop.connect();
                Session writer = shop.connect(
                        shop.engine().databasesFor("t.events", List.of(2L)).getFirst())) {
            Kube.eventually(() -> {
                for (int n = 0; n < 20; n++) {
                    reader.run("SELECT * FROM t.events WHERE email = 'secret-77'");
                    reader.run("SELECT * FROM t.small WHERE email = 'secret-77'");
                    writer.run(insert("events", "n", next.addAndGet(4), 4));
                }
                shop.poke();
                assertThat(findings("events"))
                        .containsKeys("SkewedKey", "SequentialScans", "AsksEveryShard", "FastGrowth");
                assertThat(findings("events").containsKey("LastShardTakesWrites"))
                        .isEqualTo(!CITUS);
            });
        }
        annotate(Advice.INTERVAL_ANNOTATION + "-");
        assertThat(findings("few")).containsOnlyKeys("FewKeyValues");
        assertThat(findings("small")).isEmpty();
        assertThat(findings("events").get("AsksEveryShard").manifest()).contains("GlobalIndex", "events-by-email");

        String advice = findings("events").get("SequentialScans").message();
        assertThat(advice).endsWith("CREATE INDEX CONCURRENTLY ON t.events (email)");
        everywhere(advice.substring(advice.indexOf("CREATE INDEX")));
        Shell.Result doctor = shop.shard("doctor");
        assertThat(doctor.exitCode()).as(doctor.output()).isEqualTo(3);
        assertThat(doctor.output())
                .contains("FewKeyValues", "SkewedKey", "GlobalIndex", "created_at", "Not ready (TableNotFound)")
                .doesNotContain("SequentialScans", "LookIncomplete", "secret", "DistributedTable small");
    }

    @Test
    @Tag("long")
    void aPartitionedTablesFindingOutlastsTheOperatorAndAHealthyClusterHasNone() {
        assertThat(shop.shard("doctor").succeeded()).contains("Nothing needs attention");
        shop.sql("CREATE TABLE t.log" + COLUMNS + " PARTITION BY HASH (email);"
                + "CREATE TABLE t.log_a PARTITION OF t.log FOR VALUES WITH (MODULUS 2, REMAINDER 0)" + ROOMY
                + "CREATE TABLE t.log_b PARTITION OF t.log FOR VALUES WITH (MODULUS 2, REMAINDER 1)" + ROOMY);
        scratch.apply(distributed("log", "table: t.log, shardKey: key, shards: 2"));
        scratch.await("log", "Distributed");
        shop.sqlFor("t.log", 1, insert("log", "1", 1, ROWS) + "ANALYZE t.log");
        assertThat(shop.shard("doctor", "-o", "json").failed()).contains("\"reason\": \"FewKeyValues\"");

        String version = table("log").getMetadata().getResourceVersion();
        Kube.withoutOperator(() -> {});
        assertThat(shop.shard("doctor").failed()).contains("FewKeyValues").doesNotContain("LookIncomplete");
        assertThat(table("log").getMetadata().getResourceVersion()).isEqualTo(version);
    }

    @Test
    @Tag("long")
    @OnlyOn(EngineName.Postgres)
    void noticesAnApplicationThatAsksEachShardItself() {
        shop.sql("CREATE TABLE t.events" + COLUMNS + ROOMY + "CREATE INDEX ON t.events (email)");
        scratch.apply(
                distributed("events", "table: t.events, shardKey: key, strategy: Range, ranges: [{to: 0}, {from: 0}]"));
        scratch.await("events", "Distributed");
        shop.sqlFor("t.events", -1, insert("events", "n", -ROWS, ROWS / 2) + "ANALYZE t.events");
        shop.sqlFor("t.events", 1, insert("events", "n", 1, ROWS / 2) + "ANALYZE t.events");
        List<String> shards = shop.engine().databasesFor("t.events", List.of(-1L, 1L));
        try (Session low = shop.connect(shards.getFirst());
                Session high = shop.connect(shards.get(1))) {
            Kube.eventually(() -> {
                for (int n = 1; n <= 1000; n++) {
                    low.run("SELECT * FROM t.events WHERE email = 'secret-" + n + "'");
                    high.run("SELECT * FROM t.events WHERE email = 'secret-" + n + "'");
                }
                assertThat(shop.shard("doctor").output()).contains("AsksEveryShard");
            });
        }
        assertThat(findings("events")).containsOnlyKeys("AsksEveryShard");
    }

    private static String insert(String table, String key, long first, int rows) {
        return "INSERT INTO t.%s (key, email) SELECT %s, 'secret-' || n FROM generate_series(%d, %d) n;"
                .formatted(table, key, first, first + rows - 1);
    }

    private void everywhere(String statement) {
        shop.engine().databasesFor("t.events", List.of(1L, 2L)).stream()
                .distinct()
                .forEach(database -> shop.sqlIn(CITUS ? database : database + "_session", statement));
    }

    private void annotate(String annotation) {
        shop.namespace().kubectl("annotate", "shardcluster", "shop", annotation).succeeded();
    }

    private DistributedTable table(String name) {
        return shop.namespace().get(DistributedTable.class, name);
    }

    private Map<String, Finding> findings(String name) {
        return requireNonNullElse(table(name).getStatus().findings(), List.<Finding>of()).stream()
                .collect(toMap(Finding::reason, finding -> finding));
    }
}
