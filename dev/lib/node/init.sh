#!/usr/bin/env bash
# The cluster's first process. `dev/cluster up` starts it in new namespaces, in the state directory.
# It runs the control plane, and starts node.sh for each node in namespaces below its own.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail

here=$(dirname "$0")
set -a # The templates read these variables.
# shellcheck source=../state.sh
source "$here/../state.sh"
set +a
# shellcheck source=daemons.sh
source "$here/daemons.sh"
# shellcheck source=network.sh
source "$here/network.sh"

# Until it is mounted afresh, /proc shows the id that this process has outside.
record_pid() {
  local pid
  read -r pid _ </proc/self/stat
  process_identity "$pid" >node.pid
}

set_up_mounts() {
  mount --no-mtab -t proc proc /proc
  mount --no-mtab -t tmpfs tmpfs /run
  # So that the nodes see the volumes that are mounted later.
  mount --make-rshared /
}

# kubeadm_for NODE PHASE...
kubeadm_for() {
  SW_NODE_NAME=$1 envsubst <"$here/kubeadm.yaml" >config/kubeadm.yaml
  kubeadm init phase "${@:2}" --config config/kubeadm.yaml
}

main() {
  local node
  record_pid
  find_nodes
  set_up_mounts
  hostname shardwright
  set_up_control_network

  # With one node there is no choice to wait for, and waiting costs each pod a second.
  export SW_BINDING_MODE=WaitForFirstConsumer
  if single_node; then
    SW_BINDING_MODE=Immediate
  fi
  write_config "$here/config"
  supervise etcd run_etcd
  for node in "${SW_NODES[@]}"; do
    supervise "$node" run_node "$node"
  done

  SW_KUBERNETES_VERSION=$(kubeadm version --output short)
  export SW_KUBERNETES_VERSION
  kubeadm_for shardwright certs all
  supervise apiserver run_apiserver
  kubeadm_for shardwright kubeconfig all --kubeconfig-dir "$SW_STATE"
  for node in "${SW_NODES[@]}"; do
    kubeadm_for "$node" kubeconfig kubelet --kubeconfig-dir "$SW_STATE/nodes/$node"
  done

  export KUBECONFIG=$SW_STATE/super-admin.conf
  timeout 120 sh -c 'until kubectl get --raw /readyz; do sleep 0.3; done' &>/dev/null
  kubectl create --filename "$here/manifests" --filename config/storage-classes.yaml
  touch run/api-prepared
  supervise controller-manager run_controller_manager
  supervise scheduler run_scheduler
  # This network's own, for `dev/cluster exec`. It does not start without the name of some node.
  supervise proxy run_proxy "${SW_NODES[0]}"
  supervise dns run_dns
  supervise volumes "$here/volumes.sh"
  wait
}

main
