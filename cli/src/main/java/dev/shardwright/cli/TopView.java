package dev.shardwright.cli;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.shardwright.api.Bytes;
import dev.shardwright.api.Finding;
import dev.shardwright.api.ShardClusterStatus;
import dev.shardwright.api.Top;
import dev.shardwright.cli.Line.Style;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** Size and load, the busiest first. */
record TopView(Top top, ShardClusterStatus status) {
    private static final int BAR_WIDTH = 12;

    List<Line> lines(int mostShardGroups) {
        var lines = new ArrayList<Line>();
        lines.add(
                top.seconds() == 0
                        ? Line.of("The load has not been measured yet: ask again in a minute.", Style.WARNING)
                        : Line.of("Rows read and written a second, over the last " + top.seconds() + " s."));
        lines.add(Line.EMPTY);
        lines.addAll(workers());
        lines.add(Line.EMPTY);
        lines.addAll(shardGroups(mostShardGroups));
        if (top.shardGroups().size() > mostShardGroups) {
            lines.add(Line.of("and " + (top.shardGroups().size() - mostShardGroups) + " more: see --all"));
        }
        lines.addAll(findings(status.findings()));
        return lines;
    }

    static List<Line> findings(List<Finding> findings) {
        var lines = new ArrayList<Line>();
        for (Finding finding : findings) {
            lines.add(Line.EMPTY);
            lines.add(Line.of(finding.reason() + ": ", Style.WARNING).then(finding.message()));
            if (finding.manifest() != null) {
                lines.add(Line.of("  " + finding.manifest()));
            }
        }
        return lines;
    }

    private List<Line> workers() {
        var held = new LinkedHashMap<String, List<Top.ShardGroup>>();
        status.workers().forEach(worker -> held.put(worker.name(), List.of()));
        held.putAll(top.shardGroups().stream().collect(groupingBy(Top.ShardGroup::worker)));
        Grid grid = Grid.headed("WORKER", "SHARD GROUPS", "SIZE", "READS", "WRITES", "LOAD");
        held.entrySet().stream()
                .sorted(comparingDouble(worker -> -load(worker.getValue())))
                .forEach(worker -> row(
                        grid, worker.getKey(), String.valueOf(worker.getValue().size()), worker.getValue()));
        return grid.lines();
    }

    private List<Line> shardGroups(int most) {
        Grid grid = Grid.headed(
                "SHARD GROUP", "WORKER", "SIZE", "READS", "WRITES", "LOAD", "TAKES", "HEAVIEST KEYS, BY ROWS");
        top.shardGroups().stream()
                .sorted(comparingDouble((Top.ShardGroup group) -> load(List.of(group)))
                        .thenComparingLong(Top.ShardGroup::bytes)
                        .reversed())
                .limit(most)
                .forEach(group -> row(
                        grid,
                        group.id(),
                        group.worker(),
                        List.of(group),
                        group.keys(),
                        group.heaviestKeys().stream()
                                .map(key -> key.key() + " (" + key.percentOfRows() + "%)")
                                .collect(joining(", "))));
        return grid.lines();
    }

    private void row(Grid grid, String name, String second, List<Top.ShardGroup> groups, String... more) {
        double share = load(groups) / Math.max(1, load(top.shardGroups()));
        grid.row(Stream.concat(
                        Stream.of(
                                name,
                                second,
                                Bytes.format(groups.stream()
                                        .mapToLong(Top.ShardGroup::bytes)
                                        .sum()),
                                Math.round(groups.stream()
                                        .mapToDouble(Top.ShardGroup::readsPerSecond)
                                        .sum()),
                                Math.round(groups.stream()
                                        .mapToDouble(Top.ShardGroup::writesPerSecond)
                                        .sum()),
                                Words.bar(share, 1, BAR_WIDTH) + " " + Math.round(100 * share) + "%"),
                        Stream.of(more))
                .toArray());
    }

    private static double load(List<Top.ShardGroup> groups) {
        return groups.stream()
                .mapToDouble(group -> group.readsPerSecond() + group.writesPerSecond())
                .sum();
    }
}
