package dev.shardwright.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.ReferenceTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdviseIT {
    @Test
    @AboveTheEngine
    void anOrdinarySchemaIsShardedAsAdvised(@TempDir Path directory) throws IOException {
        try (Scratch scratch = new Scratch()) {
            Shop shop = scratch.shop();
            shop.sql("""
                    CREATE TABLE t.countries (id int PRIMARY KEY);
                    CREATE TABLE t.users (id bigserial PRIMARY KEY, email text UNIQUE, country int NOT NULL REFERENCES t.countries);
                    CREATE TABLE t.orders (id bigint PRIMARY KEY, user_id int NOT NULL REFERENCES t.users ON UPDATE CASCADE);
                    CREATE TABLE t.items (id bigint PRIMARY KEY, order_id bigint NOT NULL REFERENCES t.orders ON DELETE CASCADE);
                    INSERT INTO t.countries VALUES (0), (1);
                    INSERT INTO t.users (email, country) SELECT n, n % 2 FROM generate_series(1, 1000) n;
                    INSERT INTO t.orders SELECT n, 1 + n % 1000 FROM generate_series(1, 2000) n;
                    INSERT INTO t.items SELECT n, 1 + n % 2000 FROM generate_series(1, 3000) n""");
            Path sql = directory.resolve("prepare.sql");
            String output = shop.shard(
                            "advise",
                            "--url=" + shop.namespace().secret("shop-app", "uri"),
                            "--cluster=shop",
                            "--schema=t",
                            "--shards=2",
                            "--engine=" + EngineProbe.ENGINE,
                            "--sql=" + sql)
                    .succeeded();
            assertThat(output).contains("Weaker: users_email_key");

            shop.sql(Files.readString(sql));
            scratch.apply(withoutWarnings(output));

            List.of("t-users", "t-orders", "t-items").forEach(table -> scratch.await(table, "Distributed"));
            shop.namespace().awaitReason(ReferenceTable.class, "t-countries", "Replicated");
            assertThat(shop.sql(
                            "SELECT count(*) FROM t.items JOIN t.orders USING (user_id) WHERE orders.id = order_id"))
                    .containsExactly("3000");
        }
    }

    @Test
    @AboveTheEngine
    void theApiServerTakesAnImportedVSchema() {
        Shop shop = SharedShop.get();
        String output = shop.shard("import", "vschema", "examples/vschema/shop.vschema", "--cluster=shop")
                .succeeded();
        assertThat(shop.namespace()
                        .tryApply(withoutWarnings(output), "--dry-run=server", "--validate=strict")
                        .succeeded())
                .contains("distributedtable", "referencetable", "globalindex");
    }

    /** The shell gives both streams as one. */
    private static String withoutWarnings(String output) {
        return output.replaceAll("(?m)^Warning: .*\n", "");
    }
}
