package dev.shardwright.operator.engine;

/** Rows read and written: since some moment, or in a second. */
public record Activity(double reads, double writes) {
    public static final Activity NONE = new Activity(0, 0);

    public double total() {
        return reads + writes;
    }

    public Activity plus(Activity other) {
        return new Activity(reads + other.reads, writes + other.writes);
    }

    public Activity times(double factor) {
        return new Activity(reads * factor, writes * factor);
    }
}
