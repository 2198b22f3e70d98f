package dev.shardwright.operator.engine;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Properties;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;
import org.apache.commons.pool2.impl.GenericKeyedObjectPoolConfig;
import org.jdbi.v3.core.ConnectionFactory;
import org.postgresql.PGProperty;

/**
 * Keeps a session for a moment after its use, since a login costs more than most of our queries. Plans reuse them many
 * times a second; a cluster at rest has none.
 */
final class IdleSessions extends BaseKeyedPooledObjectFactory<IdleSessions.Login, Connection> {
    private static final Duration LIFETIME = Duration.ofSeconds(2);
    /** Few enough to leave any node's max_connections to the application. */
    private static final int MOST = 24;

    private static final GenericKeyedObjectPool<Login, Connection> POOL = pool();

    /**
     * All that a session starts with. As a factory, it lends a kept session where there is one.
     *
     * @param reset the statement that makes a session as good as new, or fails
     */
    record Login(String url, Properties properties, String reset) implements ConnectionFactory {
        Connection connect() throws SQLException {
            return requireNonNull(new org.postgresql.Driver().connect(url, properties));
        }

        @Override
        public Connection openConnection() throws SQLException {
            try {
                return POOL.borrowObject(this);
            } catch (SQLException e) {
                throw e;
            } catch (Exception e) {
                throw new SQLException("the connection ended at once", "08006", e);
            }
        }

        @Override
        public void closeConnection(Connection connection) throws SQLException {
            if (POOL.getNumIdle() >= MOST) {
                connection.close();
            }
            POOL.returnObject(this, connection);
        }

        @Override
        public String toString() {
            return url;
        }
    }

    private IdleSessions() {}

    private static GenericKeyedObjectPool<Login, Connection> pool() {
        var config = new GenericKeyedObjectPoolConfig<Connection>();
        config.setMaxTotalPerKey(-1);
        config.setTestOnBorrow(true);
        config.setMinEvictableIdleDuration(LIFETIME);
        config.setTimeBetweenEvictionRuns(LIFETIME.dividedBy(2));
        config.setNumTestsPerEvictionRun(-1);
        config.setJmxEnabled(false);
        return new GenericKeyedObjectPool<>(new IdleSessions(), config);
    }

    static void end(Login login) {
        POOL.clear(login);
    }

    @Override
    public Connection create(Login login) throws SQLException {
        return login.connect();
    }

    @Override
    public PooledObject<Connection> wrap(Connection connection) {
        return new DefaultPooledObject<>(connection);
    }

    @Override
    public boolean validateObject(Login login, PooledObject<Connection> session) {
        try {
            Connection connection = session.getObject();
            int usual = PGProperty.SOCKET_TIMEOUT.getInt(login.properties());
            connection.setNetworkTimeout(Runnable::run, 2000);
            passivateObject(login, session);
            connection.setNetworkTimeout(Runnable::run, 1000 * usual);
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    @Override
    public void passivateObject(Login login, PooledObject<Connection> session) throws SQLException {
        try (Statement statement = session.getObject().createStatement()) {
            statement.execute(login.reset());
        }
    }

    @Override
    public void destroyObject(Login login, PooledObject<Connection> session) throws SQLException {
        session.getObject().close();
    }
}
