package dev.shardwright.cli;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.shardwright.cli.vschema.Import;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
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
        String name = file.equals("-") ? "standard input" : file;
        Import.Result result;
        try {
            result = Import.of(read(terminal, name), schema, output.shards);
        } catch (IllegalArgumentException e) {
            throw new Failure(name + " is not a VSchema: " + e.getMessage(), e);
        }
        output.print(terminal, result.notes(), result.manifests());
        // Comments alone would go unread in a pipe to kubectl apply.
        result.notes().forEach(terminal::warn);
    }

    private JsonNode read(Terminal terminal, String name) {
        try (InputStream in = file.equals("-") ? terminal.in : new FileInputStream(file)) {
            return JsonMapper.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .build()
                    .readTree(in);
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            String where = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
            throw new Failure(
                    name + " is not valid JSON" + where + ": "
                            + e.getOriginalMessage()
                                    .replaceFirst(
                                            "(?s)( \\((start marker|of type|for |not recognized)|: enable ).*", ""),
                    e);
        } catch (IOException e) {
            throw new Failure("cannot read the VSchema " + e.getMessage(), e);
        }
    }
}
