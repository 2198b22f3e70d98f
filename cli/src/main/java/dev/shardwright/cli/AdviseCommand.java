package dev.shardwright.cli;

import static java.util.stream.Collectors.joining;

import dev.shardwright.api.ShardClusterSpec.EngineName;
import dev.shardwright.cli.advise.Address;
import dev.shardwright.cli.advise.Advisor;
import dev.shardwright.cli.advise.Advisor.Advice;
import dev.shardwright.cli.advise.Catalog;
import dev.shardwright.cli.advise.Database;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "advise",
        description =
                "Read an unsharded PostgreSQL, and print manifests for its tables and the SQL that they need first.",
        preprocessor = AdviseCommand.HideUrls.class)
final class AdviseCommand implements Runnable {
    private static final String HIDDEN = "<URL>";

    @ParentCommand
    private KubectlShard root;

    @Spec
    private CommandSpec spec;

    @Mixin
    private ManifestOptions output;

    @Option(
            names = "--url",
            required = true,
            paramLabel = "DATABASE",
            description = "postgresql://USER@HOST:PORT/DATABASE, or a JDBC URL. The password may be in PGPASSWORD.")
    private String url = "";

    @Option(names = "--sql", paramLabel = "FILE", description = "Write the SQL to this file, and not as comments.")
    private @Nullable Path sqlFile;

    @Option(names = "--engine", paramLabel = "ENGINE", description = "Postgres, the default, or Citus.")
    private EngineName engine = EngineName.Postgres;

    @Option(
            names = "--schema",
            paramLabel = "SCHEMA",
            description = "Only this schema, and what foreign keys tie to it. May be repeated.")
    private List<String> schemas = new ArrayList<>();

    @Option(
            names = "--key",
            paramLabel = "TABLE.COLUMN",
            description = "Start a colocation group from this key. May be repeated.")
    private List<String> keys = new ArrayList<>();

    @Option(
            names = "--max-reference-size",
            paramLabel = "SIZE",
            description = "The largest reference table. By default, 16Mi.")
    private String referenceSize = "16Mi";

    private String hiddenUrl = "";

    /** Picocli quotes the arguments that it cannot place, so it never gets to see one that may hold a password. */
    static final class HideUrls implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec option, Map<String, Object> info) {
            for (int i = args.size() - 1; i >= 0; i--) {
                String argument = args.get(i);
                if (argument.matches("(?s).*(://|password=|:.*@).*")) {
                    String prefix = argument.startsWith("--url=") ? "--url=" : "";
                    ((AdviseCommand) command.userObject()).hiddenUrl = argument.substring(prefix.length());
                    args.set(i, prefix + HIDDEN);
                }
            }
            return false;
        }
    }

    @Override
    public void run() {
        output.check(spec.commandLine());
        var options = new Advisor.Options(engine, output.shards, referenceBytes(), keys);
        try {
            print(Advisor.advise(read(new Address(url.equals(HIDDEN) ? hiddenUrl : url, System.getenv())), options));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    private long referenceBytes() {
        if (!referenceSize.matches("0|\\d{1,6}(Ki|Mi|Gi|k|M|G)")) {
            throw new ParameterException(spec.commandLine(), "--max-reference-size must be a size such as 64Mi");
        }
        return new Quantity(referenceSize).getNumericalAmount().longValue();
    }

    private Database read(Address address) {
        Database database;
        try (Connection connection = address.connect()) {
            database = Catalog.read(connection, schemas, root.terminal::warn);
        } catch (SQLException e) {
            throw new Failure(
                    "cannot read the database: " + address.withoutPassword(String.valueOf(e.getMessage())), e);
        }
        for (String schema : schemas) {
            if (database.tables().stream().noneMatch(table -> table.schema().equals(schema))) {
                throw new Failure("the database has no tables in a schema named " + schema + ": check --schema");
            }
        }
        if (database.tables().isEmpty()) {
            throw new Failure("the database has no tables: check its name in --url");
        }
        return database;
    }

    private void print(Advice advice) {
        var heading = new ArrayList<>(advice.notes());
        if (sqlFile != null) {
            String notes = advice.notes().stream()
                    .map(note -> "-- " + Line.escape(note) + "\n")
                    .collect(joining());
            try {
                Files.writeString(sqlFile, notes + advice.script());
            } catch (IOException e) {
                throw new Failure("cannot write " + sqlFile + ": check the path given to --sql", e);
            }
        }
        if (advice.statements().isEmpty()) {
            heading.add("The schema needs no change.");
        } else if (sqlFile != null) {
            heading.add("Run " + sqlFile + " before applying these.");
        } else {
            heading.addAll(List.of("", "Run this SQL before applying these. --sql FILE writes it to a file.", ""));
            advice.script().lines().forEach(heading::add);
        }
        output.print(root.terminal, heading, advice.manifests());
        if (!advice.statements().isEmpty()) {
            root.terminal.warn("the schema has to change first: read the comments at the top of the output");
        }
    }
}
