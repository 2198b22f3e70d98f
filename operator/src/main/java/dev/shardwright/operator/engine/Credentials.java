package dev.shardwright.operator.engine;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** What the operator logs in with. All PEM: a bundle of CAs, a chain, and its key in PKCS#8. */
public record Credentials(Map<String, String> passwords, String caCertificate, String certificate, String key) {
    public String password(String role) {
        return requireNonNull(passwords.get(role), role);
    }

    @Override
    public String toString() {
        return "Credentials[redacted]";
    }
}
