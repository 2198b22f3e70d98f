package dev.shardwright.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a node's pods and volumes look. The coordinator and each pool have one. */
public interface NodeTemplate extends PodSettings {
    String STORAGE_DOC = "The volume of each pod.";

    String STANDBYS_DOC =
            "Copies of each node, one of which confirms every commit and takes over when the primary fails.";
    String STRICT_DOC =
            "Whether commits wait while no standby can confirm them. By default, they do with two or more standbys.";
    String STRICT_RULE = "self.standbys > 0 || !has(self.strict) || !self.strict";
    String STRICT_REFUSAL = "with strict and no standby, nothing could ever commit: set standbys, or remove strict";

    Storage storage();

    int standbys();

    @Nullable
    Boolean strict();

    default boolean waitsForStandby() {
        return requireNonNullElse(strict(), standbys() >= 2);
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value =
                    "has(self.storageClassName) ? has(oldSelf.storageClassName) && self.storageClassName == oldSelf.storageClassName : !has(oldSelf.storageClassName)",
            message = "storageClassName is immutable: add a pool with the new class and scale this one to 0")
    record Storage(
            @Required
            @Size(max = 24)
            @ValidationRule(
                    value = "isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))",
                    message = "write a size of at least 256Mi with its unit, such as 100Gi")
            @ValidationRule(
                    value = "!isQuantity(self) || !quantity(self).isLessThan(quantity(oldSelf))",
                    message =
                            "volumes cannot shrink: keep the size, or add a pool with smaller volumes and scale this one to 0")
            @JsonPropertyDescription(
                    "The volume's size, such as 100Gi. It can grow where the storage class allows it, and never shrink.")
            String size,

            @Size(min = 1, max = 253)
            @JsonPropertyDescription("The volume's storage class; by default, the Kubernetes cluster's. Immutable.")
            @Nullable
            String storageClassName) {

        public long bytes() {
            return Bytes.parse(size);
        }
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Resources(
            @Default("{}") @JsonPropertyDescription("What the scheduler reserves.")
            Map<String, Quantity> requests,

            @Default("{}") @JsonPropertyDescription("What the pod may use at most.")
            Map<String, Quantity> limits) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Toleration(
            @JsonPropertyDescription("The taint's key. Empty matches all keys.") @Nullable
            String key,

            @JsonPropertyDescription("Equal, the default, or Exists.") @Nullable
            String operator,

            @JsonPropertyDescription("The taint's value.") @Nullable
            String value,

            @JsonPropertyDescription("NoSchedule, PreferNoSchedule or NoExecute. Empty matches all effects.") @Nullable
            String effect,

            @JsonPropertyDescription("How long a NoExecute taint is tolerated.") @Nullable
            Long tolerationSeconds) {}
}
