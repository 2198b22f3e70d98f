package dev.shardwright.operator.advisor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A table's last windows, the oldest first.
 *
 * @param open what has happened since the last of them ended. A look that was asked for ends no window early
 */
record History(List<Window> closed, Window open) {
    static final History EMPTY = new History(List.of(), Window.EMPTY);

    /** A finding is raised on the evidence of so many windows. */
    static final int RECENT = 3;
    /** It is withdrawn only once so many fail to bear it out. */
    static final int KEPT = 6;

    History plus(Window window, Duration interval) {
        Window joined = open.plus(window);
        if (joined.seconds() < interval.toSeconds()) {
            return new History(closed, joined);
        }
        var all = new ArrayList<>(last(KEPT - 1));
        all.add(joined);
        return new History(all, Window.EMPTY);
    }

    List<Window> last(int windows) {
        return closed.subList(Math.max(0, closed.size() - windows), closed.size());
    }

    /** The last windows and the open one, as one. */
    Window span(int windows) {
        return last(windows).stream().reduce(open, Window::plus);
    }

    /** Whether there are so many windows, and nothing has disturbed them. */
    boolean covers(int windows) {
        return closed.size() >= windows && last(windows).stream().allMatch(Window::exact);
    }
}
