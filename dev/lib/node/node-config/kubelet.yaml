apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://${SW_NODE_STATE}/containerd.sock
authentication: {x509: {clientCAFile: "${SW_STATE}/pki/ca.crt"}}
clusterDNS: ["${SW_CONTROL_IP}"]
clusterDomain: cluster.local
resolvConf: ""
podLogsDir: ${SW_NODE_STATE}/log/pods
volumePluginDir: ${SW_NODE_STATE}/volume-plugins
cgroupDriver: cgroupfs
cgroupRoot: /${SW_CGROUP}/${SW_NODE_NAME}
maxPods: 250

featureGates:
  # Makes the kubelet carry on when it cannot set rlimits and sysctls.
  KubeletInUserNamespace: true
  KubeletCrashLoopBackOffMax: true
oomScoreAdj: 0
failSwapOn: false

# The disk is shared with other work, and a collected image could not be pulled again.
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}

# Tests wait on these.
syncFrequency: 3s
crashLoopBackOff: {maxContainerRestartPeriod: 2s}
kubeAPIQPS: 500
kubeAPIBurst: 1000
