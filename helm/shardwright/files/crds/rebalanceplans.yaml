# Generated from RebalancePlan.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "rebalanceplans.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "RebalancePlan"
    categories:
    - "shardwright"
    plural: "rebalanceplans"
    shortNames:
    - "rplan"
    singular: "rebalanceplan"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Steps that move data, written by the operator. Nothing runs\
          \ until a RebalanceApproval names the plan's digest."
        properties:
          spec:
            properties:
              bytesToCopy:
                description: "The bytes that all steps copy, as measured when the\
                  \ plan was made."
                format: "int64"
                type: "integer"
              cluster:
                description: "The ShardCluster, in this namespace."
                maxLength: 40
                type: "string"
              clusterUid:
                description: "The UID of that ShardCluster."
                maxLength: 64
                type: "string"
              digest:
                description: "What an approval names. It covers clusterUid, sequence\
                  \ and what each step does, but no size."
                maxLength: 71
                type: "string"
              manual:
                default: false
                description: "Whether it replaces a plan that a person had held back,\
                  \ so that no policy approves it."
                type: "boolean"
              notes:
                default: []
                description: "What the approver should know, such as a balance that\
                  \ cannot be reached."
                items:
                  type: "string"
                type: "array"
              partial:
                default: false
                description: "Whether the work was too much for one plan. The rest\
                  \ follows in the next."
                type: "boolean"
              reasons:
                description: "Why the plan exists."
                items:
                  type: "string"
                type: "array"
              sequence:
                description: "The plan's number, counted in the cluster's catalog."
                format: "int64"
                type: "integer"
              steps:
                description: "What the plan does. Neighbouring moves run at the same\
                  \ time."
                items:
                  properties:
                    blocksWrites:
                      description: "Present if writes wait for the whole step, and\
                        \ says why. Otherwise they wait for its cutover, and for a\
                        \ BlockingChecksum."
                      type: "string"
                    bytes:
                      default: 0
                      description: "The bytes to copy, as measured when the plan was\
                        \ made."
                      format: "int64"
                      type: "integer"
                    layouts:
                      default: []
                      description: "How a Distribute lays out each of its tables.\
                        \ For a Split or a Merge, a digest of the rules that call\
                        \ for it."
                      items:
                        type: "string"
                      type: "array"
                    lostShardGroups:
                      description: "The shard groups whose rows AbandonWorker gives\
                        \ up; the first 2000, if there are more."
                      items:
                        type: "string"
                      type: "array"
                    number:
                      description: "The step's place in the plan, from 1."
                      format: "int32"
                      type: "integer"
                    reshard:
                      description: "What a Split or a Merge reads and makes."
                      properties:
                        children:
                          description: "The shard groups that are made."
                          items:
                            properties:
                              automatic:
                                default: false
                                description: "Whether it is there because of maxShardSize,\
                                  \ so that only minShardSize merges it."
                                type: "boolean"
                              bytes:
                                default: 0
                                description: "An estimate of its size."
                                format: "int64"
                                type: "integer"
                              keys:
                                description: "The keys that it takes."
                                properties:
                                  except:
                                    description: "The keys that are within its bounds,\
                                      \ but have another shard group."
                                    items:
                                      type: "string"
                                    type: "array"
                                  from:
                                    description: "For Range: the lowest key, if there\
                                      \ is one."
                                    type: "string"
                                  fromHash:
                                    description: "On Citus: the lowest hash."
                                    format: "int64"
                                    type: "integer"
                                  modulus:
                                    description: "On Postgres, for Hash: what a key's\
                                      \ hash is divided by."
                                    format: "int32"
                                    type: "integer"
                                  remainder:
                                    description: "What that division leaves."
                                    format: "int32"
                                    type: "integer"
                                  to:
                                    description: "For Range: the first key past the\
                                      \ shard group, if there is one."
                                    type: "string"
                                  toHash:
                                    description: "On Citus: the first hash past the\
                                      \ shard group."
                                    format: "int64"
                                    type: "integer"
                                  values:
                                    description: "For a list or a tenant: all of its\
                                      \ keys."
                                    items:
                                      type: "string"
                                    type: "array"
                                type: "object"
                              worker:
                                description: "Where it is made."
                                type: "string"
                            required:
                            - "keys"
                            - "worker"
                            type: "object"
                          type: "array"
                        colocationGroup:
                          description: "The colocation group."
                          type: "string"
                        newKeys:
                          default: false
                          description: "Whether the children take keys that had no\
                            \ shard group. The parent then only lends its schema,\
                            \ and stays."
                          type: "boolean"
                        parents:
                          description: "The shard groups that are read."
                          items:
                            properties:
                              shardGroup:
                                description: "Its name."
                                type: "string"
                              worker:
                                description: "Where it is."
                                type: "string"
                            required:
                            - "shardGroup"
                            - "worker"
                            type: "object"
                          type: "array"
                      required:
                      - "children"
                      - "colocationGroup"
                      - "parents"
                      type: "object"
                    shardGroup:
                      description: "The shard group that a Move takes, or the first\
                        \ that a Split or a Merge reads."
                      type: "string"
                    source:
                      description: "The worker that a Move leaves, or that RemoveWorker\
                        \ or AbandonWorker removes."
                      type: "string"
                    tables:
                      default: []
                      description: "The tables whose rows are copied, or that lose\
                        \ rows to AbandonWorker."
                      items:
                        type: "string"
                      type: "array"
                    target:
                      description: "The worker that a Move or a Replicate copies to."
                      type: "string"
                    type:
                      description: "Replicate copies the reference tables to a worker.\
                        \ Move takes a shard group to another worker. Split and Merge\
                        \ replace shard groups with others. Distribute spreads tables\
                        \ for the first time. RemoveWorker deregisters and stops an\
                        \ empty worker. AbandonWorker does so to a lost one, whose\
                        \ shard groups are made again, empty."
                      enum:
                      - "AbandonWorker"
                      - "Distribute"
                      - "Merge"
                      - "Move"
                      - "RemoveWorker"
                      - "Replicate"
                      - "Split"
                      type: "string"
                    verification:
                      description: "Whether the step compares both copies before it\
                        \ commits: None, Checksum, or BlockingChecksum, for which\
                        \ its writes wait."
                      enum:
                      - "BlockingChecksum"
                      - "Checksum"
                      - "None"
                      type: "string"
                  required:
                  - "number"
                  - "type"
                  type: "object"
                maxItems: 500
                minItems: 1
                type: "array"
              workers:
                description: "Each worker's load before and after."
                items:
                  properties:
                    bytesAfter:
                      description: "Their size after the plan's moves."
                      format: "int64"
                      type: "integer"
                    bytesBefore:
                      description: "Their size now."
                      format: "int64"
                      type: "integer"
                    leaving:
                      description: "Whether it is to be emptied."
                      type: "boolean"
                    name:
                      description: "The worker's name."
                      type: "string"
                    pool:
                      description: "Its pool."
                      type: "string"
                    shardGroupsAfter:
                      description: "Its shard groups after the plan's moves."
                      format: "int32"
                      type: "integer"
                    shardGroupsBefore:
                      description: "Its shard groups now."
                      format: "int32"
                      type: "integer"
                  required:
                  - "bytesAfter"
                  - "bytesBefore"
                  - "leaving"
                  - "name"
                  - "pool"
                  - "shardGroupsAfter"
                  - "shardGroupsBefore"
                  type: "object"
                type: "array"
            required:
            - "bytesToCopy"
            - "cluster"
            - "clusterUid"
            - "digest"
            - "reasons"
            - "sequence"
            - "steps"
            - "workers"
            type: "object"
            x-kubernetes-validations:
            - message: "a plan is immutable: reject it, and change the cluster to\
                \ get another"
              rule: "self == oldSelf"
            description: "What is asked for."
          status:
            properties:
              brake:
                description: "What keeps approved steps from starting: OutsideWindow,\
                  \ NodeUnavailable, LowDisk, StandbyLag or WritesWaiting."
                enum:
                - "LowDisk"
                - "NodeUnavailable"
                - "OutsideWindow"
                - "StandbyLag"
                - "WritesWaiting"
                type: "string"
              bytesCopied:
                default: 0
                description: "How much of spec.bytesToCopy is done, running steps\
                  \ included."
                format: "int64"
                type: "integer"
              conditions:
                default: []
                description: "Ready is true once the plan has succeeded. Its message\
                  \ says what the plan waits for, or why it ended."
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
              finishedAt:
                description: "When the plan ended, in RFC 3339 form."
                type: "string"
              observedGeneration:
                default: -1
                description: "The generation of the spec that this status describes;\
                  \ -1 until the operator has seen it."
                format: "int64"
                type: "integer"
              phase:
                default: "AwaitingApproval"
                description: "AwaitingApproval, Running or Paused; in the end Succeeded,\
                  \ Failed, Aborted, Rejected or Superseded."
                enum:
                - "Aborted"
                - "AwaitingApproval"
                - "Failed"
                - "Paused"
                - "Rejected"
                - "Running"
                - "Succeeded"
                - "Superseded"
                type: "string"
              progress:
                description: "Steps done, out of all, such as 3/16."
                type: "string"
              startedAt:
                description: "When the plan was approved and began, in RFC 3339 form."
                type: "string"
              steps:
                default: []
                description: "The state of each step."
                items:
                  properties:
                    attempts:
                      default: 0
                      description: "How often the step was started."
                      format: "int32"
                      type: "integer"
                    error:
                      description: "Why the last attempt failed."
                      type: "string"
                    finishedAt:
                      description: "When the step was seen to be done, in RFC 3339\
                        \ form."
                      type: "string"
                    number:
                      description: "The step's number in spec.steps."
                      format: "int32"
                      type: "integer"
                    outcome:
                      description: "What a finished step took."
                      properties:
                        bytes:
                          description: "The size of what was copied, as last measured."
                          format: "int64"
                          type: "integer"
                        milliseconds:
                          description: "The time from the step's first start, failed\
                            \ attempts included."
                          format: "int64"
                          type: "integer"
                        verification:
                          description: "How both copies were found equal: None, Checksum\
                            \ or BlockingChecksum."
                          enum:
                          - "BlockingChecksum"
                          - "Checksum"
                          - "None"
                          type: "string"
                      required:
                      - "bytes"
                      - "milliseconds"
                      - "verification"
                      type: "object"
                    startedAt:
                      description: "When the step was first started, in RFC 3339 form."
                      type: "string"
                    state:
                      description: "Pending, Running, Retrying (its last attempt failed)\
                        \ or Done."
                      enum:
                      - "Done"
                      - "Pending"
                      - "Retrying"
                      - "Running"
                      type: "string"
                  required:
                  - "number"
                  - "state"
                  type: "object"
                type: "array"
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
    - name: "Phase"
      type: "string"
      jsonPath: ".status.phase"
      priority: 0
    - name: "Steps"
      type: "string"
      jsonPath: ".status.progress"
      priority: 0
    - name: "Bytes"
      type: "integer"
      jsonPath: ".spec.bytesToCopy"
      priority: 0
    - name: "Why"
      type: "string"
      jsonPath: ".spec.reasons[0]"
      priority: 0
    - name: "Age"
      type: "date"
      jsonPath: ".metadata.creationTimestamp"
      priority: 0
    - name: "Message"
      type: "string"
      jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      priority: 1
