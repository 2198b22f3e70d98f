# kubeadm only issues the certificates and kubeconfig files.
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: "${SW_CONTROL_IP}"}
nodeRegistration:
  name: ${SW_NODE_NAME}
  criSocket: unix://${SW_STATE}/containerd.sock
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: ${SW_KUBERNETES_VERSION} # Or kubeadm asks the internet.
certificatesDir: ${SW_STATE}/pki
networking: {serviceSubnet: "${SW_SERVICE_CIDR}"}
