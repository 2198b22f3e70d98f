package dev.shardwright.operator.advisor;

import org.jspecify.annotations.Nullable;

/** What a rule makes of the evidence. */
sealed interface Opinion {
    record Found(String message, @Nullable String manifest) implements Opinion {}

    enum Nothing implements Opinion {
        /** The table is well, in this respect. */
        Wrong,
        /** The evidence is too little to raise a finding, or to withdraw one. */
        Known
    }

    static Opinion found(String message) {
        return new Found(message, null);
    }

    /** For a rule that has found nothing. */
    static Opinion well(boolean sure) {
        return sure ? Nothing.Wrong : Nothing.Known;
    }
}
