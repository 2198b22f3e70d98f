# shellcheck shell=bash
# Builds the operator and installs its chart. Needs cluster.sh.

# cluster_install [HELM_ARG...]
cluster_install() {
  local app=$SW_ROOT/operator/target/quarkus-app image values
  cluster_up
  find_nodes
  if [[ ${SHARDWRIGHT_SKIP_BUILD:-} != 1 ]]; then
    say "Building the operator"
    (cd "$SW_ROOT" && ./mvnw -q -DskipTests package)
  fi
  [[ -e $app/quarkus-run.jar ]] || die "$app is not built: run ./mvnw -DskipTests package"

  image=$(image_ref operator "$app" "$(base_image)")
  with_lock cluster build_image "$image" "$app" "$(base_image)"
  with_lock cluster import_image "$image"

  values=(--set "image.repository=${image%:*}" --set-string "image.tag=${image##*:}" --set image.pullPolicy=Never)
  values+=(--set "nodeImages.postgres=$(node_image)")
  if citus_provided; then
    values+=(--set "nodeImages.citus=$(citus_image)")
  fi
  say "Installing the chart with $image"
  inside helm upgrade --install shardwright "$SW_ROOT/helm/shardwright" \
    --namespace shardwright-system --create-namespace --wait "${values[@]}" "$@"
}
