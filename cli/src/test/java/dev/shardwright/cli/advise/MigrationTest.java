package dev.shardwright.cli.advise;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.cli.advise.Advisor.Advice;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the advice's SQL, in the schema {@code advise_test} of the PostgreSQL that the variable names. */
@EnabledIfEnvironmentVariable(named = "ADVISE_TEST_URL", matches = ".+")
class MigrationTest {
    private static final String RESET =
            "DROP SCHEMA IF EXISTS advise_test CASCADE; CREATE SCHEMA advise_test; SET search_path = advise_test;";
    private static final String SHOP = """
            CREATE TABLE countries (id int PRIMARY KEY);
            CREATE UNLOGGED TABLE settings (value json);
            CREATE TABLE users (id bigserial PRIMARY KEY, email text NOT NULL, country int NOT NULL REFERENCES countries);
            CREATE UNIQUE INDEX "by (email" ON users (lower(email || ')')) INCLUDE (country) WHERE email <> '';
            CREATE TABLE orders (id bigint PRIMARY KEY, user_id int REFERENCES users ON UPDATE CASCADE, during int4range,
                EXCLUDE USING gist (during WITH &&));
            CREATE TABLE "Items""; $sql$\n--" (id bigint NOT NULL UNIQUE, "or""der" bigint NOT NULL REFERENCES orders ON DELETE CASCADE,
                replaces bigint REFERENCES orders ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED);
            ALTER TABLE "Items""; $sql$\n--" REPLICA IDENTITY USING INDEX "Items""; $sql$\n--_id_key";
            CREATE TABLE events (id int, day int, order_id bigint NOT NULL REFERENCES orders) PARTITION BY RANGE (day);
            CREATE UNIQUE INDEX ON events (id, day);
            CREATE TABLE events_rest PARTITION OF events (PRIMARY KEY (id)) DEFAULT;
            CREATE TABLE history (user_id int REFERENCES users);
            CREATE TABLE audit (user_id bigint NOT NULL);
            INSERT INTO countries SELECT generate_series(0, 4);
            INSERT INTO users SELECT n, n, n % 5 FROM generate_series(1, 2000) n;
            INSERT INTO orders SELECT n, 1 + n % 2000 FROM generate_series(1, 30000) n;
            INSERT INTO "Items""; $sql$\n--" SELECT n, n, n + 1 FROM generate_series(1, 5000) n;
            INSERT INTO events SELECT n, n, n FROM generate_series(1, 5000) n;
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''fired''; END';
            CREATE TRIGGER refuse BEFORE UPDATE ON events FOR EACH ROW EXECUTE FUNCTION refuse();
            """;

    private Connection connection;

    @BeforeEach
    void connect() throws SQLException {
        connection = new Address(System.getenv("ADVISE_TEST_URL"), System.getenv()).connect();
    }

    @AfterEach
    void close() throws SQLException {
        run("ROLLBACK; DROP SCHEMA IF EXISTS advise_test CASCADE");
        connection.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ANALYZE countries, users, orders, events"})
    void aShopIsShardedByItsUsersWithOrWithoutStatistics(String analyze) throws SQLException {
        run(RESET + SHOP + analyze);
        Advice advice = migrate(EngineName.Postgres, 1 << 24);
        for (String table : List.of("orders", "events", "audit", "history")) {
            assertThat(Rules.spec(advice, "advise_test." + table))
                    .containsEntry("shardKey", "user_id")
                    .containsEntry("colocateWith", "advise-test-users");
        }
        assertThat(Rules.spec(advice, "advise_test.countries")).isNotEmpty().doesNotContainKey("shardKey");
        assertThat(advice.notes()).anyMatch(note -> note.startsWith("Weaker: by (email"));
    }

    @Test
    void citusLosesTheTriggers() throws SQLException {
        run(RESET + SHOP);
        migrate(EngineName.Citus, 1 << 24);
        assertThat(read().tables()).allMatch(table -> table.triggers().isEmpty());
    }

    @Test
    void anySchemaPassesTheRulesOnceItsSqlHasRun() throws SQLException {
        for (int seed = 0; seed < Integer.getInteger("advise.seeds", 40); seed++) {
            var random = new Random(seed);
            String schema = schema(random);
            run(RESET + schema);
            assertThatCode(() -> migrate(EngineName.Postgres, random.nextInt(3) * 30_000L))
                    .as("seed %d:%n%s", seed, schema)
                    .doesNotThrowAnyException();
        }
    }

    private static String schema(Random random) {
        var tables = new StringBuilder();
        var keys = new StringBuilder();
        int size = 2 + random.nextInt(6);
        for (int i = 0; i < size; i++) {
            tables.append(
                    "CREATE TABLE t%d (id %s PRIMARY KEY, a %s, b int %s, org_id int NOT NULL, UNIQUE (org_id, id));%n"
                            .formatted(
                                    i,
                                    pick(random, "int", "bigint"),
                                    pick(random, "int", "bigint NOT NULL"),
                                    pick(random, "", "NOT NULL")));
            tables.append("INSERT INTO t%d SELECT n, %s, %s, 1 FROM generate_series(1, %d) n;%n"
                    .formatted(
                            i,
                            pick(random, "1 + n % 50", "1"),
                            pick(random, "1 + n % 50", "1 + n % 7"),
                            50 << random.nextInt(5)));
            for (int k = random.nextInt(4); k > 0; k--) {
                keys.append("ALTER TABLE t%d ADD FOREIGN KEY %s %s ON DELETE %s ON UPDATE %s %s;%n"
                        .formatted(
                                i,
                                pick(
                                                random,
                                                "(a) REFERENCES t%d",
                                                "(b) REFERENCES t%d",
                                                "(org_id, a) REFERENCES t%d (org_id, id)")
                                        .formatted(random.nextInt(size)),
                                pick(random, "", "MATCH FULL"),
                                pick(random, "CASCADE", "RESTRICT", "NO ACTION", "SET NULL"),
                                pick(random, "CASCADE", "NO ACTION", "SET DEFAULT"),
                                pick(random, "", "", "DEFERRABLE INITIALLY DEFERRED", "NOT VALID")));
            }
        }
        return tables.append(keys).toString();
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private Advice migrate(EngineName engine, long referenceBytes) throws SQLException {
        Advice advice = Advisor.advise(read(), new Advisor.Options(engine, 4, referenceBytes, List.of()));
        run(advice.script());
        Rules.check(advice, read());
        return advice;
    }

    private Database read() throws SQLException {
        return Catalog.read(connection, List.of("advise_test"), warning -> {});
    }

    private void run(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
