package dev.shardwright.cli.advise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.cli.advise.Advisor.Advice;
import dev.shardwright.cli.advise.Database.Action;
import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.End;
import dev.shardwright.cli.advise.Database.ForeignKey;
import dev.shardwright.cli.advise.Database.Kind;
import dev.shardwright.cli.advise.Database.Table;
import dev.shardwright.cli.advise.Database.UniqueKey;
import dev.shardwright.cli.advise.Database.Values;
import dev.shardwright.cli.manifest.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class AdvisorPropertiesTest {
    private static final String SEED = "20270105";
    private static final Advisor.Options OPTIONS = new Advisor.Options(EngineName.Postgres, 512, 1 << 24, List.of());

    @Property(seed = SEED, tries = 300)
    void everyTableGetsOneResourceOrAReason(@ForAll long seed) {
        Database database = database(seed);
        Advice advice = Advisor.advise(database, OPTIONS);
        for (Table table : database.tables()) {
            long resources = advice.manifests().stream()
                    .filter(manifest -> manifest.spec().get("table").equals(table.id()))
                    .count();
            long reasons = advice.notes().stream()
                    .filter(note -> note.startsWith("Left out: " + table.id() + " "))
                    .count();
            assertThat(resources + reasons).isOne();
        }
        assertThat(advice.manifests()).extracting(Manifest::name).doesNotHaveDuplicates();
        assertThat(advice.manifests().stream()
                        .mapToInt(manifest -> (int) manifest.spec().getOrDefault("shards", 0))
                        .sum())
                .isLessThanOrEqualTo(1024);
        assertThat(Advisor.advise(database, OPTIONS)).isEqualTo(advice);
    }

    @Property(seed = SEED, tries = 300)
    void aUniqueKeyIsCalledWeakerExactlyWhenItLacksTheShardKey(@ForAll long seed) {
        Database database = database(seed);
        Advice advice = Advisor.advise(database, OPTIONS);
        for (Table table : database.tables()) {
            Object shardKey = Rules.spec(advice, table.id()).get("shardKey");
            for (UniqueKey key : table.uniqueKeys()) {
                assertThat(advice.notes().stream().anyMatch(note -> note.startsWith("Weaker: " + key.name() + " ")))
                        .isEqualTo(shardKey != null && !key.columns().contains(shardKey));
            }
        }
    }

    @Property(seed = SEED, tries = 300)
    void aForeignKeyIsLegalAsItIsOrReplacedOrReportedDropped(@ForAll long seed) {
        Database database = database(seed);
        Advice advice = Advisor.advise(database, OPTIONS);
        for (ForeignKey key : database.foreignKeys()) {
            boolean dropped = advice.script().contains("DROP CONSTRAINT " + Sql.name(key.name()));
            boolean added = advice.script().contains("ADD CONSTRAINT " + Sql.name(key.name()));
            assertThat(dropped).isNotEqualTo(Rules.allow(advice, key));
            assertThat(advice.notes().stream()
                            .anyMatch(note -> note.startsWith("Dropped: the foreign key " + key.name() + " ")))
                    .isEqualTo(dropped && !added);
        }
    }

    private static Database database(long seed) {
        var random = new Random(seed);
        int size = 1 + random.nextInt(12);
        var tables = new ArrayList<Table>();
        var keys = new ArrayList<ForeignKey>();
        for (int i = 0; i < size; i++) {
            String id = "public.t" + i;
            var columns = new ArrayList<>(List.of(column(random, "id", true)));
            for (int k = random.nextInt(4); k > 0; k--) {
                String parent = "public.t" + random.nextInt(size);
                columns.add(column(random, "c" + k, random.nextInt(4) > 0));
                keys.add(new ForeignKey(
                        "f" + i + "_" + k,
                        new End(id, id, List.of("c" + k)),
                        new End(parent, parent, List.of("id")),
                        random.nextBoolean() ? Action.CASCADE : Action.NO_ACTION,
                        Action.CASCADE,
                        List.of(),
                        false,
                        "",
                        random.nextInt(9) > 0));
            }
            var primary = new UniqueKey(
                    "p" + i,
                    "public.p" + i,
                    id,
                    Kind.Primary,
                    List.of("id"),
                    "PRIMARY KEY (id)",
                    true,
                    false,
                    List.of());
            long bytes = 1L << random.nextInt(13, 36);
            tables.add(new Table(
                    id,
                    "public",
                    "t" + i,
                    "app",
                    random.nextInt(12) > 0,
                    random.nextInt(9) / 8,
                    false,
                    true,
                    bytes,
                    bytes / 8192,
                    columns,
                    List.of(primary),
                    List.of()));
        }
        return new Database(tables, keys);
    }

    private static Column column(Random random, String name, boolean notNull) {
        return new Column(
                name,
                List.of("bigint", "bigint", "integer", "numeric").get(random.nextInt(4)),
                notNull,
                false,
                random.nextInt(9) == 0,
                random.nextBoolean()
                        ? null
                        : new Values(random.nextInt(5000), notNull ? 0 : 0.5, random.nextDouble() / 2));
    }
}
