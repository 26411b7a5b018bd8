---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: keystores.data.example.com
spec:
  group: data.example.com
  names:
    kind: KeyStore
    listKind: KeyStoreList
    plural: keystores
    singular: keystore
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: KeyStore is a replicated key-value server.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: KeyStoreSpec is what the user asks for.
            properties:
              image:
                description: Image is the server's image. The webhook fills it in.
                type: string
              replicas:
                default: 1
                description: Replicas is the number of servers.
                format: int32
                minimum: 0
                type: integer
              settings:
                additionalProperties:
                  type: string
                description: Settings become the server's environment, so a change
                  restarts it.
                type: object
            type: object
          status:
            description: KeyStoreStatus is what the operator last saw.
            properties:
              readyReplicas:
                description: ReadyReplicas is the number of servers that are ready.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
