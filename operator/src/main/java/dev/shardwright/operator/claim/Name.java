package dev.shardwright.operator.claim;

import static java.util.Objects.requireNonNullElse;

import dev.shardwright.operator.engine.Schema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A name from a resource. In quotes it is exact. Without them it matches as SQL reads it, in lower case, and also as
 * it is written, since few people expect to need quotes inside YAML.
 */
public record Name(String text, boolean quoted) {
    private static final String PART = "\\s*(\"(?:[^\"]|\"\")+\"|[^\".\\s][^\".]*?)\\s*";
    private static final Pattern QUALIFIED = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"]|\"\")+\"");

    public record Qualified(Name schema, Name table) {
        /** Each is a schema and a table. */
        public Stream<List<String>> spellings() {
            return schema.spellings().stream()
                    .flatMap(in -> table.spellings().stream().map(name -> List.of(in, name)));
        }

        public boolean matches(Schema.Table candidate) {
            return schema.spellings().contains(candidate.schema())
                    && table.spellings().contains(candidate.name());
        }
    }

    /** Nothing, if the text is not {@code table} or {@code schema.table}. */
    public static Optional<Qualified> ofTable(String text) {
        Matcher parts = QUALIFIED.matcher(text);
        if (!parts.matches() || text.contains("\0")) {
            return Optional.empty();
        }
        return Optional.of(new Qualified(of(requireNonNullElse(parts.group(1), "public")), of(parts.group(2))));
    }

    public static Name of(String text) {
        String name = text.strip();
        return QUOTED.matcher(name).matches()
                ? new Name(name.substring(1, name.length() - 1).replace("\"\"", "\""), true)
                : new Name(name, false);
    }

    public Set<String> spellings() {
        // PostgreSQL folds only ASCII letters.
        String folded = text.chars()
                .map(c -> c >= 'A' && c <= 'Z' ? Character.toLowerCase(c) : c)
                .collect(StringBuilder::new, (builder, c) -> builder.append((char) c), StringBuilder::append)
                .toString();
        return quoted || folded.equals(text) ? Set.of(text) : Set.of(text, folded);
    }
}
