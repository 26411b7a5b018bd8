package cluster

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

const (
	jobTemplate = `template: {spec: {restartPolicy: Never, containers: [{name: app, image: v1}]}}`
	cronJob     = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {suspend: %t, schedule: "@daily", jobTemplate: {spec: {` + jobTemplate + `}}}}`
	replication = `{apiVersion: v1, kind: ReplicationController, metadata: {name: r}, spec: {replicas: %d, selector: {app: web}}}`
	autoscaler  = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h},
  spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
)

func scaleWeb(w *world, n int32) {
	edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { d.Spec.Replicas = &n })
}

// failingJob has a policy, and loses its first pod.
func failingJob(policy string) func(*world) {
	return func(w *world) {
		w.create(`{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {completionMode: Indexed, completions: 1, %s, %s}}`, policy, jobTemplate)
		w.advance(3 * time.Second)
		w.kill(names(w, typed.Pods)[0])
	}
}

func TestWhatIsNotModelledIsNamed(t *testing.T) {
	for want, use := range map[string]func(*world){
		"the CronJob controller (CronJob default/c)":                             func(w *world) { w.create(cronJob, false) },
		"the ReplicationController controller (ReplicationController default/r)": func(w *world) { w.create(replication, 1) },
		"autoscaling (HorizontalPodAutoscaler default/h)": func(w *world) {
			w.create("%s\n---\n%s", autoscaler, workload("Deployment", "replicas: 2"))
			w.settle()
			scaleWeb(w, 5)
		},
		"the annotation deprecated.deployment.rollback.to": func(w *world) {
			w.create("%s", workload("Deployment", ""))
			edit(w, typed.Deployments, "web", func(d *appsv1.Deployment) { d.Annotations = map[string]string{appsv1.DeprecatedRollbackTo: "1"} })
		},
		"a Job's podFailurePolicy":     failingJob(`podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [143]}}]}`),
		"a Job's backoffLimitPerIndex": failingJob(`backoffLimitPerIndex: 1`),
		"a Job's successPolicy":        failingJob(`successPolicy: {rules: [{succeededCount: 1}]}`),
		"dynamic resource allocation (a pod's spec.resourceClaims)": func(w *world) {
			w.createPod("a", "resourceClaims: [{name: gpu, resourceClaimName: gpu}]")
		},
		"preemption of pods with a lower priority": func(w *world) {
			const large = "nodeSelector: {kubernetes.io/hostname: node-a}, containers: [{name: app, image: v1, resources: {requests: {cpu: 40k}}}]"
			w.createPod("low", large)
			w.settle()
			w.createPod("high", large+", priorityClassName: system-node-critical")
		},
		"a container's own restartPolicy and restartPolicyRules": func(w *world) {
			w.createPod("a", "containers: [{name: app, image: v1, restartPolicy: Never}]")
		},
		"the Recycle reclaim policy of PersistentVolume v": func(w *world) {
			const storage = "storageClassName: manual, accessModes: [ReadWriteOnce]"
			w.create(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {%s, capacity: {storage: 1Gi}, hostPath: {path: /v}, persistentVolumeReclaimPolicy: %s}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c}, spec: {%[1]s, resources: {requests: {storage: 1Gi}}}}`, storage, corev1.PersistentVolumeReclaimRecycle)
			w.settle()
			remove(w, typed.Claims, "c", metav1.DeletePropagationBackground)
		},
	} {
		t.Run(want, func(t *testing.T) {
			simulate(t, Options{Options: apiserver.Options{Version: kinds.Version{Minor: 35}}}, func(w *world) {
				use(w)
				w.settle()
				w.equal("unmodelled", slices.Compact(w.unmodelled), "["+want+"]")
				w.unmodelled = nil
			})
		})
	}
}

func TestAbsentControllersAreNotNamedUnlessTheyWouldAct(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create(cronJob, true)
		w.create(replication, 0)
		w.create("%s\n---\n%s", autoscaler, workload("Deployment", "replicas: 1"))
		w.advance(time.Second)
		for _, n := range []int32{2, 4, 0} {
			scaleWeb(w, n)
			w.settle()
		}
		w.equal("unmodelled", w.unmodelled, "[]")
	})
}

// Operators make these beside their pods, and samples ask for large machines.
func TestWhatOperatorsCommonlyMakeIsNoGap(t *testing.T) {
	simulate(t, Options{}, func(w *world) {
		w.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: t, annotations: {kubernetes.io/service-account.name: a}}}
---
{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {clusterIP: None, selector: {app: web}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {podSelector: {}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: i}, spec: {defaultBackend: {service: {name: s, port: {number: 80}}}}}
---
%s`, autoscaler)
		w.createPod("large", `serviceAccountName: a, volumes: [{name: t, secret: {secretName: t, items: [{key: token, path: token}]}}],
  containers: [{name: app, image: v1, resources: {limits: {cpu: 200, memory: 2Ti, nvidia.com/gpu: 8, google.com/tpu: 4, hugepages-1Gi: 64Gi}}}]`)
		w.settle()
		w.equal("phase", get(w, typed.Pods, "large").Status.Phase, "Running")
		_, err := cert.ParseCertsPEM(get(w, typed.Secrets, "t").Data[corev1.ServiceAccountRootCAKey])
		w.must(err)

		remove(w, typed.ServiceAccounts, "a", metav1.DeletePropagationBackground)
		w.settle()
		w.equal("secrets without their account", names(w, typed.Secrets), "[]")
	})
}
