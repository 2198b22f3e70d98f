package dev.shardwright.cli.advise;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a database is. The credentials are kept apart from the URL, which the driver quotes in its errors. */
public final class Address {
    private static final Pattern URL = Pattern.compile("(?<jdbc>jdbc:)?postgres(?:ql)?://"
            + "(?:(?<user>[^:/?@]*)(?::(?<password>[^/?]*))?@)?"
            + "(?<hosts>(?:(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?,?)+)"
            + "(?:/(?<database>[^?@]*))?(?:\\?(?<query>[\\w.]+=.*)?)?");
    private static final Map<String, String> FROM_LIBPQ = Map.of(
            "connect_timeout",
            "connectTimeout",
            "application_name",
            "ApplicationName",
            "channel_binding",
            "channelBinding");
    private static final Map<String, String> FROM_ENVIRONMENT =
            Map.of("PGUSER", "user", "PGPASSWORD", "password", "PGSSLMODE", "sslmode", "PGSSLROOTCERT", "sslrootcert");
    /** Held here because a logger that nobody holds forgets its level. */
    private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

    final String url;
    final Properties properties = new Properties();

    /**
     * Reads libpq's form of URL, or JDBC's.
     *
     * @throws IllegalArgumentException with a message that quotes nothing of the text
     */
    public Address(String text, Map<String, String> environment) {
        Matcher parts = URL.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "--url must be postgresql://USER@HOST:PORT/DATABASE or a JDBC URL, with any / ? or % in a password percent-encoded");
        }
        properties.putAll(Map.of(
                "ApplicationName",
                "kubectl shard advise",
                "connectTimeout",
                "10",
                "loginTimeout",
                "30",
                "socketTimeout",
                "120"));
        FROM_ENVIRONMENT.forEach((variable, property) -> {
            String value = environment.getOrDefault(variable, "");
            if (!value.isEmpty()) {
                properties.setProperty(property, value);
            }
        });
        boolean jdbc = parts.group("jdbc") != null;
        for (String part : new String[] {"user", "password"}) {
            if (parts.group(part) != null && !parts.group(part).isEmpty()) {
                properties.setProperty(part, decode(parts.group(part), false));
            }
        }
        if (parts.group("query") != null) {
            for (String parameter : parts.group("query").split("&", -1)) {
                String[] pair = parameter.split("=", 2);
                if (pair[0].matches("host|hostaddr|port|dbname")) {
                    throw new IllegalArgumentException("--url takes the host, port and database only before the ?");
                }
                properties.setProperty(
                        FROM_LIBPQ.getOrDefault(pair[0], pair[0]), pair.length < 2 ? "" : decode(pair[1], jdbc));
            }
        }
        String database = parts.group("database") == null ? "" : decode(parts.group("database"), jdbc);
        url = "jdbc:postgresql://" + parts.group("hosts") + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** Only JDBC reads a plus as a space. */
    private static String decode(String text, boolean jdbc) {
        if (Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find()) {
            throw new IllegalArgumentException(
                    "--url has a % that starts no escape: write it as %25, or use PGPASSWORD");
        }
        return URLDecoder.decode(jdbc ? text : text.replace("+", "%2B"), UTF_8);
    }

    public Connection connect() throws SQLException {
        DRIVER_LOG.setLevel(Level.OFF);
        return DriverManager.getConnection(url, properties);
    }

    public String withoutPassword(String message) {
        String password = properties.getProperty("password", "");
        return password.isEmpty() ? message : message.replace(password, "***");
    }
}
