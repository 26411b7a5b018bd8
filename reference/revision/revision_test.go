package revision

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
)

func parse(t *testing.T, text string) (roles []v1alpha1.Role) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &roles); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return roles
}

func hash(t *testing.T, roles []v1alpha1.Role) string {
	t.Helper()
	hash, err := Hash(roles)
	if err != nil {
		t.Fatal(err)
	}
	return hash
}

func role(fields string) string { return "[{name: a, " + fields + "}]" }
func pod(fields string) string  { return role("template: {spec: {" + fields + "}}") }
func app(fields string) string  { return pod("containers: [{name: app, " + fields + "}]") }

func toleration(taint string, seconds int) string {
	return fmt.Sprintf("{key: node.kubernetes.io/%s, operator: Exists, effect: NoExecute, tolerationSeconds: %d}", taint, seconds)
}

func TestHashFollowsMeaning(t *testing.T) {
	const same, differs = true, false
	for _, tc := range []struct {
		name, a, b string
		want       bool
	}{
		{"start policy", role(""), role("start: Immediately"), same},
		{"claim spec", role("claims: [{name: d}]"), role("claims: [{name: d, spec: {storageClassName: fast}}]"), same},
		{"claim order", role("claims: [{name: d}, {name: e}]"), role("claims: [{name: e}, {name: d}]"), same},
		{"template name and empty labels", role(""), role("template: {metadata: {name: x, labels: {}}}"), same},
		{"pod defaults", pod(""), pod("dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, " +
			"terminationGracePeriodSeconds: 30, enableServiceLinks: true, securityContext: {}, serviceAccountName: default, priority: 0"), same},
		{"service account alias", pod("serviceAccount: x"), pod("serviceAccountName: x"), same},
		{"default tolerations", pod(""), pod("tolerations: [" + toleration("not-ready", 300) + "," + toleration("unreachable", 300) + "]"), same},
		{"volume without a source", pod("volumes: [{name: v}]"), pod("volumes: [{name: v, emptyDir: {}}]"), same},
		{"file mode", pod("volumes: [{name: v, secret: {}}]"), pod("volumes: [{name: v, secret: {defaultMode: 420}}]"), same},
		{"pull policy of a tag", app("image: 'a:1'"), app("image: 'a:1', imagePullPolicy: IfNotPresent"), same},
		{"pull policy of a digest", app("image: 'a@sha256:00'"), app("image: 'a@sha256:00', imagePullPolicy: IfNotPresent"), same},
		{"pull policy of no tag", app("image: 'host:5000/a'"), app("image: 'host:5000/a', imagePullPolicy: Always"), same},
		{"protocol", app("ports: [{containerPort: 80}]"), app("ports: [{containerPort: 80, protocol: TCP}]"), same},
		{"probe", app("readinessProbe: {httpGet: {port: 80}}"), app("readinessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10}"), same},
		{"quantities", app("resources: {limits: {cpu: 1, memory: 1Ki}}"), app("resources: {limits: {cpu: 1000m, memory: 1024}}"), same},
		{"request at its limit", app("resources: {limits: {cpu: 1}}"), app("resources: {limits: {cpu: 1}, requests: {cpu: 1}}"), same},

		{"size", role("size: 1"), role("size: 2"), differs},
		{"role order", "[{name: a}, {name: b}]", "[{name: b}, {name: a}]", differs},
		{"claim added", role(""), role("claims: [{name: d}]"), differs},
		{"annotation", role(""), role("template: {metadata: {annotations: {restartedAt: now}}}"), differs},
		{"no grace period", pod(""), pod("terminationGracePeriodSeconds: 0"), differs},
		{"no service links", pod(""), pod("enableServiceLinks: false"), differs},
		{"shorter toleration", pod(""), pod("tolerations: [" + toleration("not-ready", 30) + "]"), differs},
		{"volume in memory", pod("volumes: [{name: v}]"), pod("volumes: [{name: v, emptyDir: {medium: Memory}}]"), differs},
		{"mount", app(""), app("volumeMounts: [{name: v, mountPath: /v}]"), differs},
		{"pull policy of latest", app("image: 'a:latest'"), app("image: 'a:latest', imagePullPolicy: IfNotPresent"), differs},
		{"request of zero", app("resources: {limits: {cpu: 1}}"), app("resources: {limits: {cpu: 1}, requests: {cpu: 0}}"), differs},
		{"limit removed", app("resources: {limits: {cpu: 1}, requests: {cpu: 1}}"), app("resources: {requests: {cpu: 1}}"), differs},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := hash(t, parse(t, tc.a)) == hash(t, parse(t, tc.b)); got != tc.want {
				t.Errorf("same hash is %v, want %v, for\n%s\n%s", got, tc.want, tc.a, tc.b)
			}
		})
	}
}

const everyday = `
- name: leader
  size: 1
  claims: [{name: data, spec: {}}]
  template:
    metadata: {labels: {app: demo}}
    spec:
      containers:
      - name: app
        image: app:1
        imagePullPolicy: IfNotPresent
        env: [{name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}]
        ports: [{containerPort: 80, protocol: TCP}]
        readinessProbe: {httpGet: {port: 80}}
        resources: {limits: {memory: 1Gi}, requests: {memory: 1Gi, cpu: 100m}}
      volumes: [{name: scratch, emptyDir: {sizeLimit: 1Gi}}]
`

// If this fails after a change of code or libraries, that change would restart
// every pod. Restore the hash; do not update the test.
func TestHashNeverMoves(t *testing.T) {
	if got, want := hash(t, parse(t, everyday)), "979e5bcf67a7"; got != want {
		t.Errorf("hash is %s, want %s", got, want)
	}
}

func TestHashLeavesItsInputAlone(t *testing.T) {
	roles := parse(t, everyday)
	hash(t, roles)
	if diff := cmp.Diff(parse(t, everyday), roles); diff != "" {
		t.Error(diff)
	}
}

func TestStoredRolesKeepTheirHash(t *testing.T) {
	roles := parse(t, everyday+"- {name: follower}")
	data, err := Encode(roles)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := hash(t, decoded), hash(t, roles); got != want {
		t.Errorf("hash is %s after storing, and was %s", got, want)
	}
}
