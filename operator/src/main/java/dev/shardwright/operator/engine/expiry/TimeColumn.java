package dev.shardwright.operator.engine.expiry;

import dev.shardwright.operator.engine.Sql;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;

/**
 * The column that gives a row's age. Its values are {@link LocalDateTime}s here: in UTC for a timestamptz, at midnight
 * for a date, and {@code MIN} and {@code MAX} for the infinities.
 */
public record TimeColumn(String table, String name, Type type, String shardKey) {
    public enum Type {
        Timestamptz,
        Timestamp,
        Date
    }

    /** As PostgreSQL reads it, whatever the session's settings are. */
    public String text(LocalDateTime value) {
        if (value.equals(LocalDateTime.MIN) || value.equals(LocalDateTime.MAX)) {
            return value.equals(LocalDateTime.MIN) ? "-infinity" : "infinity";
        }
        return switch (type) {
            case Timestamptz -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value) + "Z";
            case Timestamp -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(value);
            case Date -> value.toLocalDate().toString();
        };
    }

    String quoted() {
        return Sql.identifier(name);
    }

    String literal(LocalDateTime value) {
        return quote(text(value));
    }

    /**
     * An expression for one bound of the partition in a row of pg_class. It is NULL for MINVALUE, MAXVALUE and DEFAULT.
     *
     * @param side FROM or TO
     */
    String bound(String side) {
        return "CAST(substring(pg_get_expr(relpartbound, oid) FROM ' %s [(]''([^'']*)''[)]') AS %s)"
                .formatted(side, type);
    }

    /** For sessions with standard_conforming_strings pinned. */
    static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
