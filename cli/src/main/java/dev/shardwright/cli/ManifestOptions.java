package dev.shardwright.cli;

import dev.shardwright.api.DistributedTableSpec;
import dev.shardwright.api.Limits;
import dev.shardwright.cli.manifest.Manifest;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** What the commands that write manifests share. */
final class ManifestOptions {
    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "The ShardCluster that the manifests name. By default, main.")
    private String cluster = "main";

    @Option(names = "--shards", paramLabel = "N", description = "The shards of each colocation group. By default, 32.")
    int shards = DistributedTableSpec.DEFAULT_SHARDS;

    void check(CommandLine command) {
        if (!cluster.matches("[a-z]([-a-z0-9]{0,38}[a-z0-9])?")) {
            throw new ParameterException(command, "--cluster must be up to 40 lower-case letters, digits and dashes");
        }
        if (shards < 1 || shards > Limits.SHARDS_PER_TABLE) {
            throw new ParameterException(command, "--shards must be from 1 to " + Limits.SHARDS_PER_TABLE);
        }
    }

    /** No line break survives in a comment, so no name can end one. */
    void print(Terminal terminal, List<String> heading, List<Manifest> manifests) {
        comment(terminal, heading);
        for (Manifest manifest : manifests) {
            terminal.print("---");
            comment(terminal, manifest.comments());
            terminal.print(Format.yaml, manifest.tree(cluster));
        }
    }

    private static void comment(Terminal terminal, List<String> lines) {
        // YAML forbids unassigned characters such as U+FFFF even in a comment.
        lines.forEach(
                line -> terminal.print(("# " + Line.escape(line).replaceAll("[\\p{Cn}\\p{Cs}]", "?")).stripTrailing()));
    }
}
