package dev.shardwright.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A coordinator and its pools of workers. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@ShortNames("shc")
@JsonClassDescription("A sharded PostgreSQL cluster: a coordinator and pools of workers.")
@ValidationRule(
        value = "self.metadata.name.matches('^[a-z][-a-z0-9]*$')",
        message = "the name becomes a Service's: start it with a letter, and use only a-z, 0-9 and '-'")
@ValidationRule(
        value = "size(self.metadata.name) <= 40",
        message = "the name is too long for the pods named after it: use at most 40 characters")
@ValidationRule(
        value = "self.spec.workerPools.all(p, size(self.metadata.name) + size(p.name) <= 47)",
        message =
                "workers are named CLUSTER-POOL-N: shorten the cluster's or the pool's name to 47 characters together")
// Roundabout, because CEL's cost estimate takes metadata.name to be megabytes long.
@ValidationRule(
        value = "self.spec.workerPools.all(p, p.retire.all(w, size(w) > size(self.metadata.name)"
                + " && w.substring(0, size(self.metadata.name)) == self.metadata.name"
                + " && w.substring(size(self.metadata.name), w.lastIndexOf('-')) == '-' + p.name))",
        message = "retire takes the names of that pool's workers: write them as CLUSTER-POOL-N")
public class ShardCluster extends CustomResource<ShardClusterSpec, ShardClusterStatus> implements Namespaced {

    /** The workers that the spec asks for, by name, each with its pool. */
    public Map<String, WorkerPool> wantedWorkers() {
        var workers = new LinkedHashMap<String, WorkerPool>();
        for (WorkerPool pool : getSpec().workerPools()) {
            pool.workerNames(getMetadata().getName()).forEach(name -> workers.put(name, pool));
        }
        return workers;
    }

    /** The pool of each worker, whether the spec asks for it or it has yet to leave. */
    public Map<String, String> workersPools() {
        var pools = new HashMap<String, String>();
        getStatus().workers().forEach(worker -> pools.put(worker.name(), String.valueOf(worker.pool())));
        wantedWorkers().forEach((name, pool) -> pools.put(name, pool.name()));
        return pools;
    }
}
