package dev.shardwright.router;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A pool for each shard, made when it is first needed. All connect to the cluster's Service, under the shard's name. */
final class Pools implements AutoCloseable {
    static final ThreadFactory DAEMONS = work -> {
        var thread = new Thread(work, "shardwright-router");
        thread.setDaemon(true);
        return thread;
    };

    static final String COORDINATOR = "app";

    private static final Pattern URL = Pattern.compile("(jdbc:postgresql://[^/]+/)[^?]*(.*)");

    private static final long LOOK_MILLIS = 50;

    private final Consumer<SQLException> onRefusal;
    private final String beforeDatabase;
    private final String afterDatabase;
    private final Router.Settings settings;
    private final Map<String, HikariPool> pools = new ConcurrentHashMap<>();
    private final ScheduledThreadPoolExecutor housekeeper = new ScheduledThreadPoolExecutor(1, DAEMONS);

    Pools(String url, Router.Settings settings, Consumer<SQLException> onRefusal) {
        this.onRefusal = onRefusal;
        Matcher parts = URL.matcher(url.strip());
        if (!parts.matches()) {
            // Without the URL, which holds the password.
            throw new IllegalArgumentException(
                    "the URL is not like jdbc:postgresql://HOST/app: use the Secret's jdbc-uri");
        }
        this.beforeDatabase = parts.group(1);
        this.afterDatabase = parts.group(2);
        this.settings = settings;
        housekeeper.setRemoveOnCancelPolicy(true);
    }

    Connection coordinator() throws SQLException {
        Connection connection = DriverManager.getConnection(url(COORDINATOR), settings.driver());
        connection.setNetworkTimeout(Runnable::run, (int) settings.patience().toMillis() / 4);
        return connection;
    }

    /** Waits for a pool that is busy. While its logins fail, each failure is reported, since the shard may be gone. */
    Connection shard(String name) throws SQLException {
        if (housekeeper.isShutdown()) {
            throw new IllegalStateException("the router is closed");
        }
        HikariPool pool = pools.computeIfAbsent(name, this::pool);
        long end = System.nanoTime() + settings.patience().toNanos() / 4;
        while (true) {
            try {
                return pool.getConnection(LOOK_MILLIS);
            } catch (SQLTransientConnectionException e) {
                if (e.getCause() != null) {
                    refused(e);
                }
                if (pools.get(name) != pool || System.nanoTime() - end > 0) {
                    throw e;
                }
            }
        }
    }

    /** Says that the map may be old. */
    void refused(SQLException refusal) {
        onRefusal.accept(refusal);
    }

    /** Closes the pools of shards that no longer exist. */
    void retain(Set<String> shards) {
        pools.keySet().stream()
                .filter(shard -> !shards.contains(shard))
                .flatMap(shard -> Stream.ofNullable(pools.remove(shard)))
                .forEach(Pools::shutDown);
    }

    private static void shutDown(HikariPool pool) {
        // Not on the caller's thread, since it waits for the logins that are under way.
        DAEMONS.newThread(() -> {
                    try {
                        pool.shutdown();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                })
                .start();
    }

    private HikariPool pool(String shard) {
        var config = new HikariConfig();
        config.setPoolName("shardwright " + shard);
        config.setJdbcUrl(url(shard));
        config.setDataSourceProperties(settings.driver());
        config.setMaximumPoolSize(settings.connectionsPerShard());
        config.setMinimumIdle(0);
        config.setConnectionTimeout(Math.max(250, settings.patience().toMillis() / 4));
        config.setInitializationFailTimeout(-1);
        config.setScheduledExecutor(housekeeper);
        config.validate();
        return new HikariPool(config);
    }

    private String url(String database) {
        return beforeDatabase + database + afterDatabase;
    }

    @Override
    public void close() {
        housekeeper.shutdownNow();
        retain(Set.of());
    }
}
