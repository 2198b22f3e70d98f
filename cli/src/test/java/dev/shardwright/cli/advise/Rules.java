package dev.shardwright.cli.advise;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwright.cli.advise.Advisor.Advice;
import dev.shardwright.cli.advise.Database.Action;
import dev.shardwright.cli.advise.Database.Column;
import dev.shardwright.cli.advise.Database.ForeignKey;
import dev.shardwright.cli.advise.Database.Table;
import java.util.HashMap;
import java.util.Map;

/** The operator's rules for tables, said again, since the plugin does not depend on the operator. */
final class Rules {
    private Rules() {}

    /** Empty for a table with no resource. */
    static Map<String, Object> spec(Advice advice, String table) {
        var spec = new HashMap<String, Object>();
        advice.manifests().stream()
                .filter(manifest -> manifest.spec().get("table").equals(table))
                .forEach(manifest -> {
                    spec.putAll(manifest.spec());
                    spec.computeIfPresent(
                            "shardKey",
                            (field, key) -> key.toString()
                                    .replaceAll("(?s)^\"(.*)\"$", "$1")
                                    .replace("\"\"", "\""));
                    spec.putIfAbsent("colocateWith", manifest.name());
                });
        return spec;
    }

    static boolean allow(Advice advice, ForeignKey key) {
        Map<String, Object> child = spec(advice, key.from().table());
        Map<String, Object> parent = spec(advice, key.to().table());
        if (child.isEmpty() || parent.isEmpty()) {
            return child.isEmpty() && parent.isEmpty();
        }
        if (!child.containsKey("shardKey")) {
            return !parent.containsKey("shardKey");
        }
        int position = key.from().columns().indexOf(child.get("shardKey"));
        boolean updates = key.onUpdate() != Action.NO_ACTION && key.onUpdate() != Action.RESTRICT;
        if ((updates && position >= 0) || key.cleared().contains(child.get("shardKey"))) {
            return false;
        }
        return !parent.containsKey("shardKey")
                || (child.get("colocateWith").equals(parent.get("colocateWith"))
                        && position >= 0
                        && key.to().columns().get(position).equals(parent.get("shardKey")));
    }

    static void check(Advice advice, Database migrated) {
        var types = new HashMap<Object, String>();
        for (Table table : migrated.tables()) {
            Map<String, Object> spec = spec(advice, table.id());
            if (spec.get("shardKey") instanceof String name) {
                Column key = table.column(name).orElseThrow();
                assertThat(key.notNull() && !key.generated() && !key.family().isEmpty())
                        .isTrue();
                assertThat(types.computeIfAbsent(spec.get("colocateWith"), group -> key.type()))
                        .isEqualTo(key.type());
                assertThat(table.uniqueKeys())
                        .allMatch(unique -> unique.columns().contains(name));
            } else if (!spec.isEmpty()) {
                assertThat(table.identified() && !table.unlogged() && table.partitionLevels() == 0)
                        .isTrue();
            }
        }
        assertThat(migrated.foreignKeys()).allMatch(key -> allow(advice, key));
    }
}
