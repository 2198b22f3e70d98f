package dev.shardwright.operator.advisor;

import java.util.Locale;

/**
 * All that a rule goes by.
 *
 * @param standing the message of the rule's finding, or the empty string if it has none
 */
record Evidence(Subject subject, Reading.Table table, History history, String standing) {
    boolean stands() {
        return !standing.isEmpty();
    }

    /** A threshold, lowered for a finding that stands, so that figures near it do not make the finding come and go. */
    double least(double threshold) {
        return stands() ? threshold * 2 / 3 : threshold;
    }

    double least(long threshold) {
        return least((double) threshold);
    }

    boolean large() {
        return table.bytes() >= least(Reading.LARGE_BYTES);
    }

    /** The time over which queries are judged. */
    Window span() {
        return history.span(stands() ? History.KEPT : History.RECENT);
    }

    static String about(long number) {
        return about((double) number);
    }

    /** To two digits, since these are estimates. */
    static String about(double number) {
        long unit = (long) Math.pow(10, Math.max(0, Math.floor(Math.log10(Math.max(1, number))) - 1));
        return String.format(Locale.ROOT, "about %,d", Math.max(1, Math.round(number / unit) * unit));
    }
}
