# Generated from TenantPlacement.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "tenantplacements.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "TenantPlacement"
    categories:
    - "shardwright"
    plural: "tenantplacements"
    shortNames:
    - "tenant"
    singular: "tenantplacement"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Says that the rows with some shard keys live in one pool, optionally\
          \ alone. Deleting this resource frees them, and deletes no row."
        properties:
          spec:
            properties:
              cluster:
                description: "The ShardCluster, in this namespace. Immutable."
                maxLength: 40
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "cluster is immutable: create another resource for another\
                    \ cluster"
                  rule: "self == oldSelf"
              distributedTable:
                description: "A DistributedTable, by its resource's name. The rule\
                  \ covers every table that is colocated with it. Immutable."
                maxLength: 253
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "distributedTable is immutable: create another TenantPlacement"
                  rule: "self == oldSelf"
              isolate:
                default: false
                description: "Whether each key gets a shard group of its own. Otherwise\
                  \ its neighbours go with it, where the rules let them."
                type: "boolean"
              keys:
                description: "Values of the shard key."
                items:
                  x-kubernetes-int-or-string: true
                  maxLength: 1000
                maxItems: 1000
                minItems: 1
                type: "array"
              pool:
                description: "The worker pool that holds their rows."
                maxLength: 46
                minLength: 1
                type: "string"
            required:
            - "cluster"
            - "distributedTable"
            - "keys"
            - "pool"
            type: "object"
            description: "What is asked for."
          status:
            properties:
              conditions:
                default: []
                description: "Ready, with its cause and remedy, and Stalled while\
                  \ a person has to act. Ready is true while the rule holds."
                items:
                  properties:
                    lastTransitionTime:
                      description: "When status last changed, in RFC 3339 form."
                      type: "string"
                    message:
                      description: "The cause and the remedy, for people."
                      type: "string"
                    observedGeneration:
                      description: "The generation of the spec that this condition\
                        \ describes."
                      format: "int64"
                      type: "integer"
                    reason:
                      description: "The cause as one word, for scripts."
                      type: "string"
                    status:
                      description: "True or False."
                      pattern: "^(True|False)$"
                      type: "string"
                    type:
                      description: "The aspect that this condition reports."
                      type: "string"
                  required:
                  - "lastTransitionTime"
                  - "message"
                  - "observedGeneration"
                  - "reason"
                  - "status"
                  - "type"
                  type: "object"
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "type"
              observedGeneration:
                default: -1
                description: "The generation of the spec that this status describes;\
                  \ -1 until the operator has seen it."
                format: "int64"
                type: "integer"
            type: "object"
            description: "What the operator has seen."
            default: {}
        type: "object"
        required:
        - "spec"
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: "Cluster"
      type: "string"
      jsonPath: ".spec.cluster"
      priority: 0
    - name: "Table"
      type: "string"
      jsonPath: ".spec.distributedTable"
      priority: 0
    - name: "Pool"
      type: "string"
      jsonPath: ".spec.pool"
      priority: 0
    - name: "Isolate"
      type: "boolean"
      jsonPath: ".spec.isolate"
      priority: 0
    - name: "Ready"
      type: "string"
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      priority: 0
    - name: "Reason"
      type: "string"
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      priority: 0
    - name: "Age"
      type: "date"
      jsonPath: ".metadata.creationTimestamp"
      priority: 0
    - name: "Message"
      type: "string"
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      priority: 1
