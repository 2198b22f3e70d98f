package dev.shardwright.operator.engine;

import org.jdbi.v3.core.Handle;

/** A commit whose wait for the standby was cut short can be read, and yet a failover would undo it. */
public final class Durability {
    private Durability() {}

    /**
     * Returns once the synchronous standby has all that could be read on this node so far.
     *
     * @param handle in no transaction, and opened before that was read, so that it cannot lead to a later primary
     */
    public static void await(Handle handle) {
        // Only a commit that has written WAL waits.
        handle.execute("SELECT pg_logical_emit_message(true, 'shardwright', '')");
    }
}
