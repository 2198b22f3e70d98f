package dev.shardwright.cli.advise;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Keeps names as text in SQL. */
final class Sql {
    private Sql() {}

    static String name(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String names(List<String> names) {
        return names.stream().map(Sql::name).collect(joining(", ", "(", ")"));
    }

    /** A dollar-quoted string, with a tag that the text cannot close. */
    static String string(String text) {
        String tag = "$sql";
        while (text.contains(tag)) {
            tag += "_";
        }
        return tag + "$" + text + tag + "$";
    }

    /** Where the first list in parentheses opens and closes, in a definition that PostgreSQL wrote. */
    record Span(int open, int close) {
        static Span in(String definition) {
            char quote = 0;
            int depth = 0;
            int open = 0;
            for (int at = 0; at < definition.length(); at++) {
                char next = definition.charAt(at);
                if (quote != 0) {
                    quote = next == quote ? 0 : quote;
                } else if (next == '"' || next == '\'') {
                    quote = next;
                } else if (next == '(' && depth++ == 0) {
                    open = at;
                } else if (next == ')' && --depth == 0) {
                    return new Span(open, at);
                }
            }
            throw new IllegalStateException("no columns in " + definition);
        }
    }
}
