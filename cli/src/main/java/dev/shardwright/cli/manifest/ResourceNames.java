package dev.shardwright.cli.manifest;

import java.text.Normalizer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Hands out names that Kubernetes takes for any of the kinds, and never the same one twice. */
public final class ResourceNames {
    private static final int LENGTH = 50;

    private final Set<String> taken = new HashSet<>();

    public String of(String text) {
        String plain = Normalizer.normalize(text, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "-")
                .replaceFirst("^-", "");
        String stem = plain.isEmpty() ? "table" : plain;
        for (int attempt = 1; ; attempt++) {
            String suffix = attempt == 1 ? "" : "-" + attempt;
            String name = stem.substring(0, Math.min(stem.length(), LENGTH - suffix.length()))
                            .replaceFirst("-$", "")
                    + suffix;
            if (taken.add(name)) {
                return name;
            }
        }
    }
}
