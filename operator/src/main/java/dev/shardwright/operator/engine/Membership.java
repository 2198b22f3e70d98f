package dev.shardwright.operator.engine;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which nodes the engine routes to. Every change can be repeated. */
public interface Membership {

    /**
     * A registered worker.
     *
     * @param dormant whether it has yet to be {@linkplain #activate activated}
     */
    record Member(String name, boolean inSync, boolean takesNewShards, boolean dormant) {}

    /** The registered workers by name, or nothing until the coordinator is registered itself. */
    Optional<Map<String, Member>> members();

    /** Installs the engine in a node's new database. */
    void install(String node);

    /** Gives a node the passwords with which it reaches the others. */
    void storePasswords(String node);

    /**
     * Gives the running nodes the passwords of the application, the copier and the poolers. The coordinator's copier
     * and application go last, so a login as each shows whether this is due.
     */
    void changePasswords(Collection<String> workers);

    void registerCoordinator();

    /** The tables on a removed worker that are only copies, and so may be dropped when it returns. */
    Set<String> leftoverCopies(String worker);

    void register(String worker);

    /** Lets the engine use a worker. From then on, it may copy the reference tables there of its own accord. */
    default void activate(String worker) {}

    void setTakesNewShards(String worker, boolean takesNewShards);

    /** Fails, changing nothing, unless the worker is empty and cleaned. */
    void deregister(String worker);
}
