package dev.shardwright.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "import",
        description = "Turn another system's sharding configuration into manifests.",
        synopsisSubcommandLabel = "FORMAT",
        subcommands = ImportVSchemaCommand.class)
final class ImportCommand {
    @ParentCommand
    KubectlShard root;
}
