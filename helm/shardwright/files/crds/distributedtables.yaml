# Generated from DistributedTable.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "distributedtables.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "DistributedTable"
    categories:
    - "shardwright"
    plural: "distributedtables"
    shortNames:
    - "dtable"
    singular: "distributedtable"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "A table whose rows are spread over the workers by a shard key.\
          \ Deleting this resource leaves the table as it is."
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
              colocateWith:
                description: "Another DistributedTable, by its resource's name. Rows\
                  \ with equal shard keys then share a worker, and move together.\
                  \ Immutable."
                maxLength: 253
                minLength: 1
                type: "string"
              lists:
                description: "For List: the shards."
                items:
                  properties:
                    default:
                      description: "Whether the shard takes every key that no other\
                        \ lists."
                      type: "boolean"
                    pools:
                      description: "The only worker pools that may hold this shard's\
                        \ keys."
                      items:
                        type: "string"
                      maxItems: 32
                      minItems: 1
                      type: "array"
                    values:
                      description: "The shard's keys."
                      items:
                        x-kubernetes-int-or-string: true
                        maxLength: 1000
                      maxItems: 10000
                      minItems: 1
                      type: "array"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a shard has either values or default: true"
                    rule: "has(self.values) != (has(self.default) && self.default)"
                maxItems: 1024
                minItems: 1
                type: "array"
                x-kubernetes-validations:
                - message: "only one shard can take the other keys: keep one default"
                  rule: "size(self.filter(shard, !has(shard.values))) <= 1"
              maxShardSize:
                description: "A split is proposed for a shard group that grows past\
                  \ this size."
                maxLength: 24
                type: "string"
                x-kubernetes-validations:
                - message: "write a size of at least 1Mi with its unit, such as 50Gi"
                  rule: "isQuantity(self) && !quantity(self).isLessThan(quantity('1Mi'))"
              minShardSize:
                description: "On the engine Postgres, a merge is proposed for the\
                  \ halves of such a split once both are below this size."
                maxLength: 24
                type: "string"
                x-kubernetes-validations:
                - message: "write a size of at least 1Mi with its unit, such as 50Gi"
                  rule: "isQuantity(self) && !quantity(self).isLessThan(quantity('1Mi'))"
              pools:
                description: "The only worker pools that may hold the colocation group.\
                  \ By default, all that are not dedicated."
                items:
                  type: "string"
                maxItems: 32
                minItems: 1
                type: "array"
              ranges:
                description: "For Range: the shards, in ascending order. Each begins\
                  \ where the one before it ends."
                items:
                  properties:
                    from:
                      description: "The shard's lowest key. The first shard may leave\
                        \ it out."
                      x-kubernetes-int-or-string: true
                      maxLength: 1000
                    pools:
                      description: "The only worker pools that may hold this shard's\
                        \ keys."
                      items:
                        type: "string"
                      maxItems: 32
                      minItems: 1
                      type: "array"
                    to:
                      description: "The first key past the shard. The last shard may\
                        \ leave it out."
                      x-kubernetes-int-or-string: true
                      maxLength: 1000
                  type: "object"
                maxItems: 1024
                minItems: 1
                type: "array"
              retention:
                description: "Removes rows past an age, once the policy is confirmed."
                properties:
                  age:
                    description: "How long a row is kept, in days of 24 hours or in\
                      \ hours, such as 90d or 36h."
                    maxLength: 16
                    type: "string"
                    x-kubernetes-validations:
                    - message: "write up to 99999 days or hours, such as 90d or 36h"
                      rule: "self.matches('^[1-9][0-9]{0,4}[dh]$')"
                  column:
                    description: "The column that gives a row's age: a timestamptz,\
                      \ a timestamp or a date. A row with NULL there is kept."
                    maxLength: 130
                    minLength: 1
                    type: "string"
                  confirm:
                    description: "The token from status.retention.report. Nothing\
                      \ is removed without it. A longer age keeps its token, and a\
                      \ shorter one or another column needs a new one."
                    maxLength: 64
                    type: "string"
                  schedule:
                    default: "0 3 * * *"
                    description: "When expired rows are removed, as cron's five fields."
                    maxLength: 200
                    type: "string"
                    x-kubernetes-validations:
                    - message: "write minute, hour, day of the month, month and day\
                        \ of the week as cron does, such as \"0 3 * * *\""
                      rule: "self.matches('^ *([0-9*][0-9*,/-]* +){3}[0-9A-Za-z*,/-]+\
                        \ +[0-9A-Za-z*,/-]+ *$')"
                  timeZone:
                    default: "UTC"
                    description: "Whose clock the schedule follows, and a timestamp\
                      \ or a date column is read by."
                    maxLength: 64
                    minLength: 1
                    type: "string"
                    x-kubernetes-validations:
                    - message: "name a zone of the IANA database, such as Europe/Berlin\
                        \ or UTC"
                      rule: "self.matches('^(UTC|[A-Z][A-Za-z]*/.+)$') && timestamp('2000-01-01T00:00:00Z').getHours(self)\
                        \ >= 0"
                required:
                - "age"
                - "column"
                type: "object"
              shardKey:
                description: "The column whose value decides a row's shard. Immutable."
                maxLength: 130
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "shardKey is immutable: if the table is not distributed\
                    \ yet, delete this resource and create it again"
                  rule: "self == oldSelf"
              shards:
                description: "The least number of shards; 32 at first by default.\
                  \ Raising it plans splits, and lowering it merges. Not for a colocated\
                  \ table."
                format: "int32"
                maximum: 4096.0
                minimum: 1.0
                type: "integer"
              shardsPerWorker:
                description: "For Hash: the least number of shards for each worker\
                  \ that may hold them."
                format: "int32"
                maximum: 4096.0
                minimum: 1.0
                type: "integer"
              snowflakeId:
                description: "A bigint column, whose default becomes a time-ordered\
                  \ id that is unique across the shards. Removing this field leaves\
                  \ the default."
                maxLength: 130
                minLength: 1
                type: "string"
              strategy:
                default: "Hash"
                description: "How the shard key maps to shards: Hash, or on the engine\
                  \ Postgres also Range or List. A colocated table follows the one\
                  \ that it joins. Immutable."
                enum:
                - "Hash"
                - "List"
                - "Range"
                type: "string"
                x-kubernetes-validations:
                - message: "strategy is immutable: create another table"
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
            - "shardKey"
            - "table"
            type: "object"
            x-kubernetes-validations:
            - message: "a colocated table has the shards of the table that it joins:\
                \ remove shards"
              rule: "!(has(self.shards) && has(self.colocateWith))"
            - message: "colocateWith is immutable: if the table is not distributed\
                \ yet, delete this resource and create it again"
              rule: "has(self.colocateWith) ? has(oldSelf.colocateWith) && self.colocateWith\
                \ == oldSelf.colocateWith : !has(oldSelf.colocateWith)"
            - message: "ranges go with strategy: Range, and without colocateWith:\
                \ give both or neither"
              rule: "has(self.ranges) == (self.strategy == 'Range' && !has(self.colocateWith))"
            - message: "lists go with strategy: List, and without colocateWith: give\
                \ both or neither"
              rule: "has(self.lists) == (self.strategy == 'List' && !has(self.colocateWith))"
            - message: "each of the ranges or lists is one shard: remove shards"
              rule: "!has(self.shards) || self.strategy == 'Hash'"
            - message: "pools, shardsPerWorker, maxShardSize and minShardSize are\
                \ for the whole colocation group: set them on its first table"
              rule: "!has(self.colocateWith) || !(has(self.pools) || has(self.shardsPerWorker)\
                \ || has(self.maxShardSize) || has(self.minShardSize))"
            - message: "shardsPerWorker goes with strategy: Hash: remove it"
              rule: "!has(self.shardsPerWorker) || self.strategy == 'Hash'"
            - message: "only you can say how to divide a list: remove maxShardSize,\
                \ and edit lists"
              rule: "!has(self.maxShardSize) || self.strategy != 'List'"
            - message: "minShardSize needs a maxShardSize of at least twice as much,\
                \ or merges and splits would take turns"
              rule: "!has(self.minShardSize) || has(self.maxShardSize) && isQuantity(self.minShardSize)\
                \ && isQuantity(self.maxShardSize) && !quantity(self.minShardSize).add(quantity(self.minShardSize)).isGreaterThan(quantity(self.maxShardSize))"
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
        x-kubernetes-validations:
        - message: "a table cannot be colocated with itself: name another DistributedTable,\
            \ or remove colocateWith"
          rule: "!has(self.spec.colocateWith) || self.spec.colocateWith != self.metadata.name"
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
    - name: "Key"
      type: "string"
      jsonPath: ".spec.shardKey"
      priority: 0
    - name: "Shards"
      type: "integer"
      jsonPath: ".status.shards"
      priority: 0
    - name: "Colocated-With"
      type: "string"
      jsonPath: ".spec.colocateWith"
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
