apiVersion: v1
kind: Namespace
metadata: {name: conformance}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: conformance}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: worker, namespace: conformance}
imagePullSecrets: [{name: registry}]
automountServiceAccountToken: false
---
# A real server's own roles sort after the generated ones. These do the same on
# both servers, so that the last page of a filtered list is the same page.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: zz}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: zz}
roleRef: {kind: ClusterRole, name: zz}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: example.com/disk
allowVolumeExpansion: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.conformance.rollcheck.dev}
spec:
  group: conformance.rollcheck.dev
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "self.mode != 'Single' || self.replicas <= 3", message: too many replicas}
            properties:
              replicas: {type: integer, format: int32, minimum: 0, default: 1}
              mode: {type: string, enum: [Single, Group], default: Group}
              class: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self == oldSelf}]}
              paused: {type: boolean}
              note: {type: string, nullable: true}
              surge: {x-kubernetes-int-or-string: true}
              tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              args: {type: array, items: {type: string}}
              settings: {type: object, additionalProperties: {type: string, pattern: "^[a-z0-9]*$"}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              roles:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, minLength: 1}
                    size: {type: integer, minimum: 1, maximum: 100, default: 1}
                    image: {type: string}
          status:
            type: object
            properties:
              replicas: {type: integer, minimum: 0}
              selector: {type: string}
              phase: {type: string, default: New}
