# Generated from ReferenceTable.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "referencetables.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "ReferenceTable"
    categories:
    - "shardwright"
    plural: "referencetables"
    shortNames:
    - "rtable"
    singular: "referencetable"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A table that is copied to every worker, so that any shard can\
          \ join it. Deleting this resource leaves the table as it is."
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
              table:
                description: "The table as SQL names it, such as public.orders or\
                  \ sales.\"Order Items\". The schema defaults to public. Immutable."
                maxLength: 260
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "table is immutable: create another resource for another\
                    \ table; deleting this one keeps its data"
                  rule: "self == oldSelf"
            required:
            - "cluster"
            - "table"
            type: "object"
            description: "What is asked for."
          status:
            properties:
              conditions:
                default: []
                description: "Ready, with its cause and remedy, and Stalled while\
                  \ a person has to act. MovesOnline says whether the table can be\
                  \ copied while it takes writes. InSync, on the engine Postgres,\
                  \ says whether its shards or copies agree. Placed says whether its\
                  \ shards have the bounds and the pools that the spec asks for. Retaining\
                  \ says whether its retention policy is in force."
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
              findings:
                description: "What the advisor has found, each with its evidence and\
                  \ a fix."
                items:
                  properties:
                    manifest:
                      description: "A resource that applies the remedy, as JSON for\
                        \ kubectl apply."
                      type: "string"
                    message:
                      description: "The evidence, and the remedy."
                      type: "string"
                    reason:
                      description: "What kind of finding it is, such as HotTenant."
                      type: "string"
                  required:
                  - "message"
                  - "reason"
                  type: "object"
                type: "array"
              observedGeneration:
                default: -1
                description: "The generation of the spec that this status describes;\
                  \ -1 until the operator has seen it."
                format: "int64"
                type: "integer"
              retention:
                description: "What the retention policy would remove, and what it\
                  \ has removed."
                properties:
                  lastRun:
                    description: "The last run that finished."
                    properties:
                      before:
                        description: "It removed the rows with less than this in the\
                          \ column."
                        type: "string"
                      finishedAt:
                        description: "When it finished, in RFC 3339 form."
                        type: "string"
                      held:
                        description: "How many expired rows a foreign key or a trigger's\
                          \ error kept."
                        format: "int64"
                        type: "integer"
                      partitions:
                        description: "How many partitions it dropped."
                        format: "int32"
                        type: "integer"
                      rows:
                        description: "How many rows it deleted, apart from cascades\
                          \ and dropped partitions."
                        format: "int64"
                        type: "integer"
                    type: "object"
                  nextRun:
                    description: "When the next run is due, or the one under way was,\
                      \ in RFC 3339 form."
                    type: "string"
                  report:
                    description: "What the policy would remove, while it is not confirmed."
                    properties:
                      before:
                        description: "The rows counted are those with less than this\
                          \ in the column."
                        type: "string"
                      cascades:
                        description: "What foreign keys, triggers and rules would\
                          \ then do to other rows, which are not counted."
                        items:
                          type: "string"
                        type: "array"
                      countedAt:
                        description: "When the rows were counted, in RFC 3339 form."
                        type: "string"
                      held:
                        description: "How many of those a foreign key keeps for now."
                        format: "int64"
                        type: "integer"
                      partitions:
                        description: "How many partitions would be dropped."
                        format: "int32"
                        type: "integer"
                      rows:
                        description: "How many of the table's rows have expired, with\
                          \ those in the partitions to drop."
                        format: "int64"
                        type: "integer"
                      token:
                        description: "Put this in spec.retention.confirm to let the\
                          \ policy act."
                        type: "string"
                    type: "object"
                type: "object"
              shards:
                description: "How many shards a distributed table has."
                format: "int32"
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
      jsonPath: ".spec.table"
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
