---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: ${SW_VOLUME}
  labels: {shardwright.dev/local-volume: "${SW_NODE_NAME}"}
  # Tells the controller manager to leave deletion to volumes.sh.
  annotations: {pv.kubernetes.io/provisioned-by: shardwright.dev/local}
spec:
  storageClassName: ${SW_CLASS}
  capacity: {storage: "${SW_CAPACITY}"}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Delete
  # Unlike hostPath, local honours fsGroup.
  local: {path: "${SW_STATE}/volumes/${SW_VOLUME}"}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: ["${SW_NODE_NAME}"]}
