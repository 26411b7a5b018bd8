package controller

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/reference/api/v1alpha1"
	"github.com/rollcheck/rollcheck/reference/revision"
)

// stateOf draws a state: a word for each group, and in it a letter for the leader
// and one for the worker. The letter is the pod's revision, in capitals if it is
// ready: "n" is the newest, "o" an older one, and "u" one that is not stored. "-"
// is no pod, and "x" a ready but terminating one. A group that ends in "!" is
// listed in status.retiring.
func stateOf(t *testing.T, spec, groups string) *State {
	t.Helper()
	set := &v1alpha1.GroupSet{ObjectMeta: metav1.ObjectMeta{Name: "s"}}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &set.Spec); err != nil {
		t.Fatal(err)
	}
	set.Spec.Roles = []v1alpha1.Role{{Name: "leader", Size: 1}, {Name: "worker", Size: 1}}
	set.Status.CurrentRevision = "o"
	at := func(hash string) revision.Revision { return revision.Revision{Hash: hash, Roles: set.Spec.Roles} }
	s := &State{Set: set, Newest: at("n"), older: map[string]olderRevision{"o": {Revision: at("o")}}}

	var pods []*corev1.Pod
	for i, word := range strings.Fields(groups) {
		for j, letter := range strings.Split(word[:2], "") {
			if letter == "-" {
				continue
			}
			hash := strings.ToLower(letter)
			pod := build(s, membersOf(set, i, at(hash))[j])
			pod.UID = types.UID(pod.Name)
			if letter != hash || letter == "x" {
				pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			}
			if letter == "x" {
				pod.DeletionTimestamp = &metav1.Time{}
			}
			if strings.HasSuffix(word, "!") {
				set.Status.Retiring = append(set.Status.Retiring, pod.UID)
			}
			pods = append(pods, pod)
		}
	}
	s.inUse = hashesInUse(s, pods)
	s.Groups = (&Parts{UpToDate: upToDate, Serving: serving}).groupsOf(s, pods)
	return s
}

// describe gives "-2" for retiring group 2, and "+0leader@n" for starting a pod.
func describe(plan Plan) string {
	var words []string
	for _, retirement := range plan.Retire {
		words = append(words, fmt.Sprint("-", retirement.Group))
	}
	for _, m := range slices.Concat(plan.Start...) {
		words = append(words, fmt.Sprint("+", m.Group, m.Role.Name, "@", m.Revision.Hash))
	}
	return strings.Join(words, " ")
}

func TestPlan(t *testing.T) {
	const (
		three = "replicas: 3"
		surge = "replicas: 2, rollout: {maxUnavailable: 0, maxSurge: 1}"
		held  = "replicas: 2, rollout: {partition: 1}"
	)
	for _, tc := range []struct{ name, spec, groups, want string }{
		{"at rest", three, "NN NN NN", ""},
		{"leaders start first", "replicas: 2", "", "+0leader@n +1leader@n"},
		{"a worker waits for its leader", "replicas: 2", "N- n-", "+0worker@n"},
		{"a terminating pod holds its name", three, "Nx NN NN", ""},

		{"the highest group goes first", three, "OO OO OO", "-2"},
		{"a larger budget", three + ", rollout: {maxUnavailable: 2}", "OO OO OO", "-2 -1"},
		{"the minimum beats the budget", three + ", minAvailable: 2, rollout: {maxUnavailable: 3}", "OO OO OO", "-2"},
		{"a starting group uses the budget", three, "OO OO Nn", ""},
		{"so does a terminating one", three, "OO OO xx", ""},
		{"the old group is gone before the new starts", three, "OO OO -x", ""},
		{"a broken group goes before a serving one", three, "Oo OO OO", "-0"},
		{"a bad revision is repaired", three, "oo oo oo", "-2"},
		{"a stalled rollout does not claim a broken group", three, "O- OO n-", "+0worker@o"},

		{"an earlier choice comes first", three, "OO OO! OO", "-1"},
		{"it is carried out after a revert", three, "NN NN -N!", "-2"},
		{"but not past the budget", three, "Nn OO OO!", ""},

		{"surge comes first", surge, "OO OO", "+2leader@n"},
		{"and makes room once it serves", surge, "OO OO NN", "-1"},
		{"it stays while it is needed", surge, "Nn NN NN", ""},
		{"and no longer", surge, "NN NN NN", "-2"},
		{"no room to roll implies a surge", "replicas: 1, minAvailable: 1", "OO", "+1leader@n"},
		{"a lost pod causes no surge", surge, "N- NN", "+0worker@n"},

		{"scaling down", "replicas: 1", "NN NN Nn", "-2 -1"},
		{"scaling to nothing", "replicas: 0, minAvailable: 2", "NN NN", "-1 -0"},

		{"the partition holds", held, "OO NN", ""},
		{"a held group is repaired at its revision", held, "-O NN", "+0leader@o"},
		{"even if all of it is lost", held, "-- NN", "+0leader@o"},
		{"pods with no stored revision stay", held, "Uu NN", ""},
		{"until one is lost", held, "U- NN", "-0"},
		{"a mixed group is not held", held, "NO NN", "-0"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := describe(planFor(stateOf(t, tc.spec, tc.groups))); got != tc.want {
				t.Errorf("with %s and groups %s, the plan is %q, want %q", tc.spec, tc.groups, got, tc.want)
			}
		})
	}
}

// Every state of three groups: no plan may take the serving groups below the
// floor, or touch a group that nothing is wrong with.
func TestPlanKeepsTheFloor(t *testing.T) {
	words := strings.Fields("NN Nn N- OO Oo O- UU U- xx -- OO! NN! -O! NO")
	for spec, floor := range map[string]int{
		"replicas: 3": 2,
		"replicas: 3, rollout: {maxUnavailable: 2, partition: 1}": 1,
		"replicas: 2, rollout: {maxUnavailable: 0, maxSurge: 2}":  2,
	} {
		for n := range len(words) * len(words) * len(words) {
			groups := []string{words[n%len(words)], words[n/len(words)%len(words)], words[n/len(words)/len(words)]}
			s := stateOf(t, spec, strings.Join(groups, " "))
			up := func(word string) bool { return !strings.ContainsAny(word, "nou-x") }
			left := len(slices.DeleteFunc(slices.Clone(groups), func(word string) bool { return !up(word) }))
			for _, retirement := range planFor(s).Retire {
				word := groups[retirement.Group]
				if word == "NN" && retirement.Group < int(*s.Set.Spec.Replicas) {
					t.Fatalf("%s, %v: retires sound group %d", spec, groups, retirement.Group)
				}
				if up(word) {
					if left--; left < floor {
						t.Fatalf("%s, %v: leaves %d groups serving", spec, groups, left)
					}
				}
			}
		}
	}
}

func TestExpired(t *testing.T) {
	for limit, want := range []string{"a b c", "a b c", "a b c", "a b", "a", "", ""} {
		s := stateOf(t, fmt.Sprint("revisionHistoryLimit: ", limit), "OO")
		for _, hash := range strings.Fields("o a b n c") {
			s.Stored = append(s.Stored, &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1alpha1.RevisionLabel: hash}}})
		}
		var got []string
		for _, stored := range expired(s) {
			got = append(got, hashOf(stored))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("a limit of %d prunes %q, want %q", limit, got, want)
		}
	}
}

func TestStatus(t *testing.T) {
	for _, tc := range []struct{ spec, groups, want string }{
		{"replicas: 2", "NN NN", "2 groups, 2 available, 2 updated, at n, retiring [], EnoughGroups, Complete"},
		{"replicas: 2", "OO OO", "2 groups, 2 available, 0 updated, at o, retiring [s-1-leader-0 s-1-worker-0], EnoughGroups, GroupsChanging"},
		{"replicas: 2", "Nn xx!", "1 groups, 0 available, 1 updated, at o, retiring [], TooFewGroups, GroupsChanging"},
		{"replicas: 2", "Nn OO!", "2 groups, 1 available, 1 updated, at o, retiring [s-1-leader-0 s-1-worker-0], EnoughGroups, GroupsChanging"},
		{"replicas: 2, rollout: {partition: 1}", "OO NN", "2 groups, 2 available, 1 updated, at o, retiring [], EnoughGroups, Partitioned"},
	} {
		s := stateOf(t, tc.spec, tc.groups)
		st := statusOf(s, planFor(s))
		got := fmt.Sprintf("%d groups, %d available, %d updated, at %s, retiring %v, %s, %s", st.Replicas, st.AvailableReplicas,
			st.UpdatedReplicas, st.CurrentRevision, st.Retiring, st.Conditions[0].Reason, st.Conditions[1].Reason)
		if got != tc.want {
			t.Errorf("with %s and groups %s:\n got %s\nwant %s", tc.spec, tc.groups, got, tc.want)
		}
	}
}

func TestBudgetCountsPods(t *testing.T) {
	for spec, want := range map[string]string{
		"replicas: 3":                  "none",
		"replicas: 0, minAvailable: 2": "none",
		"replicas: 3, minAvailable: 1": "4",
		"replicas: 3, minAvailable: 5": "6",
	} {
		got := "none"
		if budget := budgetFor(stateOf(t, spec, "").Set); budget != nil {
			got = budget.MinAvailable.String()
		}
		if got != want {
			t.Errorf("with %s, the budget's minimum is %s, want %s", spec, got, want)
		}
	}
}
