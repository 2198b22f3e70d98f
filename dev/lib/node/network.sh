# shellcheck shell=bash
# The cluster's network. A single node's pods are on a bridge in the control plane's own namespace.
# Several nodes each have a namespace, joined by a switch in the control plane's: node N is
# 10.99.0.1N there, and routes for its pods in 10.99.N.0/24.

node_address() { echo "${SW_CONTROL_IP%.*}.1${1##*-}"; }
node_pods() { echo "${SW_CONTROL_IP%.*.*}.${1##*-}.0/24"; }
node_gateway() { echo "${SW_CONTROL_IP%.*.*}.${1##*-}.1"; }

# add_bridge NAME ADDRESS/LENGTH
add_bridge() {
  # Without a MAC address of its own, a bridge borrows a port's, and changes it as ports come and go.
  ip link add "$1" address "$(mac_address "${2%/*}")" type bridge
  ip address add "$2" dev "$1"
  ip link set "$1" up
}

mac_address() {
  local bytes
  IFS=. read -ra bytes <<<"$1"
  printf '02:00:%02x:%02x:%02x:%02x' "${bytes[@]}"
}

# So that kube-proxy's rules see the replies between two pods on one bridge.
forward_for_pods() {
  echo 1 >/proc/sys/net/ipv4/ip_forward
  echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables
}

# route_to_pods [EXCEPT_NODE]
route_to_pods() {
  local node
  for node in "${SW_NODES[@]}"; do
    [[ $node == "${1:-}" ]] || ip route add "$(node_pods "$node")" via "$(node_address "$node")"
  done
}

set_up_control_network() {
  ip link set lo up
  if single_node; then
    add_bridge cni0 "$SW_CONTROL_IP/${SW_POD_CIDR#*/}"
    ip route add "$SW_SERVICE_CIDR" dev cni0
    forward_for_pods
  else
    add_bridge switch "$SW_CONTROL_IP/24"
    ip route add "$SW_SERVICE_CIDR" dev switch
    route_to_pods
    # What passes between the nodes is none of this namespace's kube-proxy's business.
    echo 0 >/proc/sys/net/bridge/bridge-nf-call-iptables
  fi
}

# plug_in NODE: makes the node a new network namespace, with a cable to the switch.
plug_in() {
  ip link delete "$1" 2>/dev/null || true
  ip netns delete "$1" 2>/dev/null || true
  ip netns add "$1" &&
    ip link add "$1" type veth peer name eth0 address "$(mac_address "$(node_address "$1")")" netns "$1" &&
    ip link set "$1" master switch up
}

# set_up_node_network NODE: inside that namespace.
set_up_node_network() {
  ip link set lo up
  ip address add "$(node_address "$1")/24" dev eth0
  ip link set eth0 up
  ip route add "$SW_SERVICE_CIDR" dev eth0
  route_to_pods "$1"
  add_bridge cni0 "$(node_gateway "$1")/24"
  forward_for_pods
}
