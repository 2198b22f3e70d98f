# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this one.
# What the cluster and the commands that manage it agree on.

# One cluster a machine, whichever checkout started it.
SW_STATE=/var/lib/shardwright-cluster
SW_CGROUP=shardwright
# Of the API server, DNS, and the commands that `dev/cluster exec` runs.
SW_CONTROL_IP=10.99.0.1
SW_POD_CIDR=10.99.0.0/16
SW_SERVICE_CIDR=10.96.0.0/16
SW_API_SERVICE_IP=10.96.0.1
# Paths that the kubelet and CNI hard-code. Each node mounts over them, so they stay empty outside.
SW_MOUNT_POINTS=(/var/lib/cni /var/lib/kubelet /var/log/containers)

# Sets SW_NODES to the names of the nodes. Each has a directory from the start.
find_nodes() {
  local directory
  SW_NODES=()
  for directory in "$SW_STATE"/nodes/*; do
    [[ ! -d $directory ]] || SW_NODES+=("${directory##*/}")
  done
}

# A single node shares the control plane's network. Several have one each.
single_node() { ((${#SW_NODES[@]} == 1)); }

# process_identity PID: "PID START_TIME BOOT_ID" of a live process, which no later one can share.
process_identity() {
  local stat boot fields
  { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
  read -r boot </proc/sys/kernel/random/boot_id
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] && echo "$1 ${fields[19]} $boot"
}

# recorded_pid FILE: the id of the process whose identity is in FILE. Fails if that is gone.
recorded_pid() {
  local recorded
  { read -r recorded <"$1"; } 2>/dev/null || return 1
  [[ $(process_identity "${recorded%% *}") == "$recorded" ]] && echo "${recorded%% *}"
}

# The cluster's first process, from which all others descend.
cluster_pid() { recorded_pid "$SW_STATE/node.pid"; }

# A killed first process lingers until the others have ended, but leaves its namespaces at once.
cluster_running() {
  local pid
  pid=$(cluster_pid) && [[ -e /proc/$pid/ns/net ]]
}

cluster_gone() { ! cluster_pid >/dev/null; }
