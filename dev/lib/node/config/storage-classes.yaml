# volumes.sh keeps a stock of each.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: local
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: ${SW_BINDING_MODE}
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: limited}
provisioner: kubernetes.io/no-provisioner
volumeBindingMode: ${SW_BINDING_MODE}
