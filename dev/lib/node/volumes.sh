#!/usr/bin/env bash
# The provisioner for both StorageClasses: keeps a stock of local volumes on each node, so that a
# claim binds at once, and wipes those that are released. Started by init.sh.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
shopt -s inherit_errexit

here=$(dirname "$0")
# shellcheck source=../state.sh
source "$here/../state.sh"
find_nodes

volumes=$SW_STATE/volumes
declare -A stock=([local]=16 [limited]=6)
if single_node; then
  stock[local]=32
fi
# That of a local volume is nominal: it is a directory.
declare -A capacity=([local]=1Ti [limited]=1Gi)

replenish() {
  local listing name phase policy class node wanted released=()
  local -A spare=()
  listing=$(kubectl get persistentvolumes --selector shardwright.dev/local-volume --no-headers --output \
    'custom-columns=:.metadata.name,:.status.phase,:.spec.persistentVolumeReclaimPolicy,:.spec.storageClassName,:.metadata.labels.shardwright\.dev/local-volume')
  while read -r name phase policy class node; do
    case $phase/$policy in
      Available/* | Pending/*) spare[$class/$node]=$((${spare[$class/$node]:-0} + 1)) ;;
      Released/Delete) released+=("$name") ;;
    esac
  done <<<"$listing"

  wanted=$(
    for class in local limited; do
      for node in "${SW_NODES[@]}"; do
        new_volumes "$class" "$node" $((${stock[$class]} - ${spare[$class/$node]:-0}))
      done
    done
  )
  if [[ -n $wanted ]]; then
    kubectl create --filename - <<<"$wanted"
  fi
  if ((${#released[@]} > 0)); then
    wipe "${released[@]/#/$volumes/}"
    kubectl delete persistentvolumes --wait=false --ignore-not-found "${released[@]}"
  fi
}

# new_volumes CLASS NODE COUNT
new_volumes() {
  local i name
  for ((i = 0; i < $3; i++)); do
    printf -v name '%s-%08x' "$1" "$SRANDOM"
    mkdir -p "$volumes/$name"
    if [[ $1 == limited ]]; then
      # Mounted out here, so that it outlasts its node's death.
      mount --no-mtab -t tmpfs -o "size=${capacity[limited]%i},mode=755" tmpfs "$volumes/$name"
    fi
    SW_VOLUME=$name SW_CLASS=$1 SW_NODE_NAME=$2 SW_CAPACITY=${capacity[$1]} envsubst <"$here/volume.yaml"
  done
}

wipe() {
  local path
  for path; do
    if mountpoint --quiet "$path"; then
      umount --no-mtab --lazy "$path"
    fi
  done
  rm -rf "$@"
}

replenish
# The watch begins with the volumes that exist, so nothing is missed. When it ends, so does
# this script, and init.sh starts it again.
while read -r _; do
  # One pass for a burst of events.
  sleep 0.3
  while read -r -t 0.01 _; do :; done
  replenish
done < <(kubectl get persistentvolumes --watch --output name)
