package dev.shardwright.cli;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import tools.jackson.core.JacksonException;

/** Puts a failed request into one line, with its cause and its remedy. */
final class ApiErrors {
    private ApiErrors() {}

    static String explain(KubernetesClientException error, String server) {
        Status status = error.getStatus();
        if (error.getCode() <= 0 || status == null) {
            return explainWithoutAnswer(error, server);
        }
        String said = Objects.requireNonNullElse(status.getMessage(), "HTTP " + error.getCode());
        return switch (error.getCode()) {
            case 401 -> "the API server at " + server + " does not accept your credentials: log in again";
            case 403 -> said + (said.contains(" cannot ") ? ": ask an administrator for a role that allows it" : "");
            case 404 ->
                status.getDetails() == null || status.getDetails().getName() == null
                        ? "Shardwright's CRDs are not installed at " + server
                                + ": install its Helm chart, or choose another --context"
                        : said;
            case 409 -> said + ": someone else wrote it just now, so run the command again";
            default -> "the API server refused the request: " + said;
        };
    }

    /** Whether the same request may well succeed in a moment. */
    static boolean isTransient(Failure failure) {
        return failure.getCause() instanceof KubernetesClientException error
                && !causedBy(error, JacksonException.class)
                && (error.getCode() <= 0 || error.getCode() == 429 || error.getCode() >= 500);
    }

    static String rootCause(Throwable error) {
        return causes(error)
                .map(Throwable::getMessage)
                .filter(Objects::nonNull)
                .reduce((outer, inner) -> inner)
                .flatMap(message -> message.lines().findFirst())
                .orElse(error.getClass().getSimpleName());
    }

    private static String explainWithoutAnswer(KubernetesClientException error, String server) {
        if (causedBy(error, JacksonException.class)) {
            return "cannot read the API server's answer (" + rootCause(error)
                    + "): use the plugin of the operator's version";
        }
        if (causedBy(error, SSLException.class)) {
            return "no secure connection to " + server + " (" + rootCause(error)
                    + "): check the kubeconfig's certificates";
        }
        String cause = causedBy(error, UnresolvedAddressException.class)
                ? "no such host"
                : causedBy(error, ConnectException.class) ? "no connection" : rootCause(error);
        return "cannot reach the API server at " + server + " (" + cause
                + "): check that it is running, and that this is the context you mean";
    }

    private static boolean causedBy(Throwable error, Class<? extends Throwable> type) {
        return causes(error).anyMatch(type::isInstance);
    }

    private static Stream<Throwable> causes(Throwable error) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause);
    }
}
