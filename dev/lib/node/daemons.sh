# shellcheck shell=bash
# The command line of each daemon. Paths are relative to the cluster's directory, or to a node's.

# supervise NAME CMD...: keeps CMD running, as a real node's service manager would, except while
# run/NAME.stopped exists. CMD has to exec its daemon, so that run/NAME.pid names that.
supervise() {
  while true; do
    while [[ -e run/$1.stopped ]]; do sleep 0.2; done
    (
      echo "$BASHPID" >"run/$1.pid"
      "${@:2}"
    ) || echo "$1 exited with status $?"
    rm -f "run/$1.pid"
    sleep 1
  done &>>"log/$1.log" &
}

# write_config DIRECTORY: fills in the templates there.
write_config() {
  local template
  for template in "$1"/*; do
    envsubst <"$template" >"config/${template##*/}"
  done
}

# A cluster is never started again from old data, so etcd has no use for fsync.
run_etcd() { exec etcd --data-dir etcd --unsafe-no-fsync; }

run_containerd() { exec containerd --config config/containerd.toml; }

# The mutating admission API is on for manifests/capacity.yaml. List cost estimates need a
# newer etcd than Debian's, and fill the log with timeouts.
run_apiserver() {
  exec kube-apiserver \
    --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$SW_CONTROL_IP" \
    --service-cluster-ip-range "$SW_SERVICE_CIDR" \
    --authorization-mode Node,RBAC \
    --enable-admission-plugins NodeRestriction,OwnerReferencesPermissionEnforcement,PodSecurity,ValidatingAdmissionPolicy \
    --feature-gates MutatingAdmissionPolicy=true,SizeBasedListCostEstimate=false \
    --runtime-config admissionregistration.k8s.io/v1beta1=true \
    --client-ca-file pki/ca.crt \
    --tls-cert-file pki/apiserver.crt \
    --tls-private-key-file pki/apiserver.key \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file pki/sa.pub \
    --service-account-signing-key-file pki/sa.key \
    --kubelet-preferred-address-types InternalIP \
    --kubelet-client-certificate pki/apiserver-kubelet-client.crt \
    --kubelet-client-key pki/apiserver-kubelet-client.key
}

# A claim that found no volume is tried again only at the binder's next sync. The long grace
# period keeps a busy machine from marking every pod unready. Among several nodes, a dead one has to
# be noticed as it would be in production.
run_controller_manager() {
  local grace=50s
  if single_node; then
    grace=5m
  fi
  exec kube-controller-manager --kubeconfig controller-manager.conf --leader-elect=false --secure-port 0 \
    --kube-api-qps 500 --kube-api-burst 1000 \
    --use-service-account-credentials \
    --root-ca-file pki/ca.crt \
    --service-account-private-key-file pki/sa.key \
    --flex-volume-plugin-dir "$SW_STATE/volume-plugins" \
    --pvclaimbinder-sync-period 1s \
    --node-monitor-period 1s \
    --node-monitor-grace-period "$grace"
}

run_scheduler() { exec kube-scheduler --config config/scheduler.yaml --secure-port 0; }

# run_node NAME: the kernel ends every process and mount of the node when node.sh ends.
run_node() {
  local network=/proc/self/ns/net
  if ! single_node; then
    plug_in "$1" || return
    network=/run/netns/$1
  fi
  exec nsenter "--net=$network" unshare --mount --propagation slave --uts --ipc --pid --fork --kill-child \
    "$SW_STATE/lib/node/node.sh" "$1"
}

run_kubelet() {
  until [[ -e $SW_STATE/run/api-prepared ]]; do sleep 0.1; done
  exec kubelet --config config/kubelet.yaml --kubeconfig kubelet.conf --node-ip "$SW_NODE_IP" \
    --node-labels "topology.kubernetes.io/zone=$SW_NODE_ZONE" \
    --root-dir "$SW_NODE_STATE/kubelet" --cert-dir "$SW_NODE_STATE/pki"
}

# run_proxy NODE
run_proxy() {
  until [[ -e $SW_STATE/run/api-prepared ]]; do sleep 0.1; done
  exec kube-proxy --config "$SW_STATE/config/proxy.yaml" --hostname-override "$1"
}

run_dns() { exec coredns -conf config/Corefile; }
