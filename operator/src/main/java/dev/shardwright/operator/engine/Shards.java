package dev.shardwright.operator.engine;

import dev.shardwright.api.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Where shard groups are, and how they get elsewhere. */
public interface Shards {
    /** Starts the name of every session that carries out a plan's step, so that a new operator finds them. */
    String STEP_SESSION = "shardwright step ";

    Placement placement();

    /** Each shard group's size with its indexes. Groups on a worker that does not answer are left out. */
    Map<String, Long> sizes();

    /** How much of each moving shard group has reached its target. */
    Map<String, Long> bytesArrived();

    /** The rows that each shard group has read and written, since whenever PostgreSQL began to count them. */
    Map<String, Activity> counters();

    Sample sample(Placement.Placed shardGroup);

    /** Reads values of shard keys, by colocation group. One that is not of its key's type is left out. */
    Map<String, Map<String, Key>> locate(Map<String, Set<String>> values);

    /** Carries out a Split or a Merge, or fails and leaves its parents whole. */
    void reshard(String session, Step step);

    /** Moves one shard group, or fails and leaves it whole on its source. */
    void move(String session, Step move);

    /** Copies all reference tables to a worker. */
    void replicate(String session, String target, boolean blockWrites);

    /**
     * Makes the shard groups of lost workers again, empty, and deregisters those workers, all at one commit point.
     *
     * @param homes the new worker of each of those shard groups
     */
    void abandon(String session, List<String> workers, Map<String, String> homes);

    /** Rolls back every running step. */
    void cancelSteps();

    /** Drops what {@link Placement#leftovers()} counts, or fails if some of it has to stay for now. */
    void cleanUp();
}
