# Generated from GlobalIndex.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "globalindexes.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "GlobalIndex"
    categories:
    - "shardwright"
    plural: "globalindexes"
    shortNames:
    - "gindex"
    singular: "globalindex"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Finds a distributed table's rows by another column than its\
          \ shard key, without asking every shard. It does not enforce uniqueness.\
          \ Deleting this resource deletes no row."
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
              column:
                description: "The integer, text or uuid column to find rows by. Its\
                  \ values need not be unique, and the index does not make them so.\
                  \ Immutable."
                maxLength: 130
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "column is immutable: create another GlobalIndex"
                  rule: "self == oldSelf"
              distributedTable:
                description: "A DistributedTable, by its resource's name. Immutable."
                maxLength: 253
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "distributedTable is immutable: create another GlobalIndex"
                  rule: "self == oldSelf"
              maxLag:
                default: "10s"
                description: "A look-up that skips the wait may miss the rows that\
                  \ are newer than this. If the index is further behind, it asks every\
                  \ shard."
                maxLength: 16
                type: "string"
                x-kubernetes-validations:
                - message: "write whole seconds, minutes or hours, such as 10s or\
                    \ 2m"
                  rule: "self.matches('^[0-9]{1,6}(s|m|h)$') && duration(self) >=\
                    \ duration('1s')"
              pools:
                description: "The only worker pools that may hold the index. By default,\
                  \ all that are not dedicated."
                items:
                  type: "string"
                maxItems: 32
                minItems: 1
                type: "array"
              shards:
                default: 8
                description: "The least number of shards of the index itself. Raising\
                  \ it plans splits."
                format: "int32"
                maximum: 4096.0
                minimum: 1.0
                type: "integer"
            required:
            - "cluster"
            - "column"
            - "distributedTable"
            type: "object"
            description: "What is asked for."
          status:
            properties:
              backfill:
                description: "How many of the table's shards the backfill has read,\
                  \ while one is under way."
                type: "string"
              conditions:
                default: []
                description: "Ready, with its cause and remedy, and Stalled while\
                  \ a person has to act. InSync says whether the index is within maxLag.\
                  \ Placed says whether it has the shards and the pools that the spec\
                  \ asks for."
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
              lagSeconds:
                description: "How many whole seconds the index is behind. It is refreshed\
                  \ at most once a minute."
                format: "int64"
                type: "integer"
              measuredAt:
                description: "When these figures last changed."
                type: "string"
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
        x-kubernetes-validations:
        - message: "the name becomes a table's: use at most 50 characters"
          rule: "size(self.metadata.name) <= 50"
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
    - name: "Column"
      type: "string"
      jsonPath: ".spec.column"
      priority: 0
    - name: "Lag"
      type: "integer"
      jsonPath: ".status.lagSeconds"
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
