package dev.shardwright.operator.engine;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** The ways to a distributed table's rows, shard by shard. A table is named by its {@link Schema.Table#id()}. */
public interface Access {
    /**
     * One shard of one table.
     *
     * @param relation its quoted name in that database, where the copier may read it. After a move, that shows old rows
     * @param entrance where to {@linkplain #enter write} it
     */
    record Piece(String shardGroup, String worker, String database, String relation, String entrance) {}

    List<Piece> pieces(String table);

    /** Whether a piece is still where it was, and is neither being moved nor split nor merged. */
    boolean settled(String table, Piece piece);

    /**
     * A session like one of the application's, so that moves hold it up and fences keep it out. It may be pooled, and
     * has the application's settings: use it through {@link Sql#transact}.
     */
    Handle enter(String entrance);

    /**
     * Runs DDL as the application, wherever the table's migrations run. It may fail after some shards have taken it,
     * so it has to be repeatable.
     *
     * @throws Busy while shards are moving
     */
    void migrate(String table, String ddl);
}
