# Generated from RebalanceApproval.java by dev/generate-crds. Do not edit.
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "rebalanceapprovals.shardwright.dev"
  annotations:
    helm.sh/resource-policy: "keep"
spec:
  group: "shardwright.dev"
  names:
    kind: "RebalanceApproval"
    categories:
    - "shardwright"
    plural: "rebalanceapprovals"
    shortNames:
    - "rapproval"
    singular: "rebalanceapproval"
  scope: "Namespaced"
  versions:
  - name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Lets one exact RebalancePlan run, or stops it. Of several approvals\
          \ for a plan, the most restrictive wins."
        properties:
          spec:
            properties:
              acceptDataLoss:
                description: "The workers whose data may be given up. A plan runs\
                  \ only if this names all that it abandons."
                items:
                  type: "string"
                maxItems: 500
                type: "array"
              action:
                default: "Run"
                description: "Run; Pause, which lets running steps finish; Abort,\
                  \ which rolls them back and ends the plan; or Reject, which turns\
                  \ a plan down."
                enum:
                - "Abort"
                - "Pause"
                - "Reject"
                - "Run"
                type: "string"
              approver:
                description: "Who approves. Admission holds it to the caller's user\
                  \ name, so leave it out of an approval that is committed to Git."
                maxLength: 512
                minLength: 1
                type: "string"
              digest:
                description: "The plan's spec.digest. Immutable."
                maxLength: 128
                type: "string"
                x-kubernetes-validations:
                - message: "copy the plan's whole spec.digest, or let 'kubectl shard\
                    \ approve -o yaml' write the approval"
                  rule: "self.matches('^sha256:[0-9a-f]{64}$')"
                - message: "digest is immutable: create another approval for another\
                    \ plan"
                  rule: "self == oldSelf"
              expiresAt:
                description: "When it stops letting steps start, such as 2027-03-01T06:00:00Z."
                maxLength: 40
                type: "string"
                format: "date-time"
              plan:
                description: "The RebalancePlan, in this namespace. Immutable."
                maxLength: 63
                minLength: 1
                type: "string"
                x-kubernetes-validations:
                - message: "plan is immutable: create another approval for another\
                    \ plan"
                  rule: "self == oldSelf"
              throughStep:
                description: "The last step that may run. The plan pauses there until\
                  \ this is raised or removed."
                format: "int32"
                maximum: 500.0
                minimum: 1.0
                type: "integer"
            required:
            - "digest"
            - "plan"
            type: "object"
            x-kubernetes-validations:
            - message: "only an approval to Run can expire: remove expiresAt"
              rule: "!has(self.expiresAt) || self.action == 'Run'"
            description: "What is asked for."
          status:
            properties:
              conditions:
                default: []
                description: "Ready's reason is Accepted while the approval bears\
                  \ on its plan, and otherwise says why it is inert."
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
    - name: "Plan"
      type: "string"
      jsonPath: ".spec.plan"
      priority: 0
    - name: "Action"
      type: "string"
      jsonPath: ".spec.action"
      priority: 0
    - name: "Through"
      type: "integer"
      jsonPath: ".spec.throughStep"
      priority: 0
    - name: "Approver"
      type: "string"
      jsonPath: ".spec.approver"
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
