package dev.shardwright.cli;

import dev.shardwright.cli.vschema.Import;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "vschema", description = "Print manifests for a Vitess VSchema, and list what has no equivalent.")
final class ImportVSchemaCommand implements Runnable {
    @ParentCommand
    private ImportCommand parent;

    @Spec
    private CommandSpec spec;

    @Mixin
    private ManifestOptions output;

    @Parameters(paramLabel = "FILE", description = "The VSchema, as JSON. - reads standard input.")
    private String file = "";

    @Option(
            names = "--schema",
            paramLabel = "SCHEMA",
            description = "The schema of a single keyspace's tables. By default, public.")
    private String schema = "public";

    @Override
    public void run() {
        output.check(spec.commandLine());
        Terminal terminal = parent.root.terminal;
        var source = new JsonFile(file, terminal.in);
        Import.Result result;
        try {
            result = Import.of(source.read("VSchema"), schema, output.shards);
        } catch (IllegalArgumentException e) {
            throw new Failure(source.name() + " is not a VSchema: " + e.getMessage(), e);
        }
        output.print(terminal, result.notes(), result.manifests());
        // Comments alone would go unread in a pipe to kubectl apply.
        result.notes().forEach(terminal::warn);
    }
}
