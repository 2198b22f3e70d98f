#!/usr/bin/env bash
# A node's first process, started by init.sh with the node's name. What it keeps in its directory
# outlasts its death, as a disk would.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail

here=$(dirname "$0")
set -a # The templates read these variables.
# shellcheck source=../state.sh
source "$here/../state.sh"
SW_NODE_NAME=$1
SW_NODE_STATE=$SW_STATE/nodes/$1
set +a
# shellcheck source=daemons.sh
source "$here/daemons.sh"
# shellcheck source=network.sh
source "$here/network.sh"

# In place of unshare's, which would end before the node's last process has. Until it is mounted
# afresh, /proc shows the id that this process has for init.sh.
record_pid() {
  local pid
  read -r pid _ </proc/self/stat
  echo "$pid" >"$SW_STATE/run/$SW_NODE_NAME.pid"
}

set_up_mounts() {
  local path
  mount --no-mtab -t proc proc /proc
  for path in /run "${SW_MOUNT_POINTS[@]}"; do
    mount --no-mtab -t tmpfs tmpfs "$path"
  done
  # Or a node that has restarted would give its pods each other's addresses.
  mount --no-mtab --bind cni /var/lib/cni
  # The kubelet would change the whole machine's overcommit and panic settings. Give it copies.
  for path in /proc/sys/vm/{overcommit_memory,panic_on_oom} /proc/sys/kernel/{panic,panic_on_oops}; do
    cat "$path" >"/run/${path##*/}"
    mount --no-mtab --bind "/run/${path##*/}" "$path"
  done
  mount --make-rshared /
}

main() {
  record_pid
  find_nodes
  cd "$SW_NODE_STATE"
  mkdir -p cni config log run
  set_up_mounts
  hostname "$SW_NODE_NAME"

  export SW_NODE_IP=$SW_CONTROL_IP SW_NODE_GATEWAY=$SW_CONTROL_IP SW_NODE_PODS=$SW_POD_CIDR SW_NODE_ZONE=zone-1
  if ! single_node; then
    SW_NODE_IP=$(node_address "$SW_NODE_NAME")
    SW_NODE_GATEWAY=$(node_gateway "$SW_NODE_NAME")
    SW_NODE_PODS=$(node_pods "$SW_NODE_NAME")
    SW_NODE_ZONE=zone-${SW_NODE_NAME##*-}
    set_up_node_network "$SW_NODE_NAME"
    supervise proxy run_proxy "$SW_NODE_NAME"
  fi
  write_config "$here/node-config"
  supervise containerd run_containerd
  supervise kubelet run_kubelet
  wait
}

main
