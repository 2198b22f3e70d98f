# shellcheck shell=bash
# The cgroup that holds every pod. Cgroups outlive their processes, so they need removing by hand.

cgroup_hierarchies() { findmnt --list --noheadings --types cgroup,cgroup2 --output TARGET; }

# Each node has its own below it, since a kubelet removes the pods' cgroups that it does not know.
create_cgroups() {
  local hierarchy group setting
  for hierarchy in $(cgroup_hierarchies); do
    for group in "$SW_CGROUP" "${SW_NODES[@]/#/$SW_CGROUP/}"; do
      mkdir -p "$hierarchy/$group"
      # A new version 1 cpuset has no CPUs and no memory, and so admits no process.
      if [[ -e $hierarchy/cpuset.cpus ]]; then
        for setting in cpuset.cpus cpuset.mems; do
          cat "$hierarchy/$setting" >"$hierarchy/$group/$setting"
        done
      fi
    done
  done
}

# thaw_cgroups GROUP: in version 1, a frozen process outlasts even SIGKILL.
thaw_cgroups() {
  local file
  while read -r file; do
    { echo THAWED >"$file"; } 2>/dev/null || true
  done < <(find "/sys/fs/cgroup/freezer/$1" -name freezer.state 2>/dev/null)
}

remove_cgroups() {
  local hierarchy
  for hierarchy in $(cgroup_hierarchies); do
    [[ ! -d $hierarchy/$SW_CGROUP ]] || find "$hierarchy/$SW_CGROUP" -type d -delete || return
  done
}
