# What operators' install manifests hold beside their definitions. None of it
# affects the pods under test.
{apiVersion: v1, kind: Namespace, metadata: {name: system, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: critical, namespace: system}, spec: {hard: {pods: 100}}}
---
{apiVersion: v1, kind: Service, metadata: {name: metrics, namespace: system}, spec: {selector: {app: operator}, ports: [{port: 8443}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: operator, namespace: system}, spec: {minAvailable: 1, selector: {matchLabels: {app: operator}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: operator, namespace: system}
spec: {minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: operator}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: metrics, namespace: system}, spec: {podSelector: {}}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: operator}, value: 1000}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: metrics, namespace: system}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: serving, namespace: system}}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.visibility.example.com}}
