package generate

import (
	"fmt"
	"slices"

	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/run/choice"
	"github.com/rollcheck/rollcheck/internal/run/fault"
	"github.com/rollcheck/rollcheck/internal/search/draft"
	"github.com/rollcheck/rollcheck/internal/simcluster/cluster"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

func (s *story) startOnAnyRelease() {
	s.release = s.releases[len(s.releases)-1-s.Pick(len(s.releases))]
}

// switchRelease goes up, down or past a release. With only one, it is replaced by
// itself, as a change to its Deployment would.
func (s *story) switchRelease() {
	others := slices.DeleteFunc(slices.Clone(s.releases), func(r *release) bool { return r == s.release && len(s.releases) > 1 })
	switch next := choice.Of(s.Stream, others...); {
	case next.name == "":
	case s.OneIn(4):
		s.do("release", tree.Map{"name": next.name, "overlap": s.seconds(choice.Of(s.Stream, 5.0, 30))})
	default:
		s.do("release", next.name)
	}
}

// downAndUp is switchRelease to the release before the newest, and back.
func (s *story) downAndUp() {
	if len(s.releases) > 1 {
		s.do("release", s.previous().name)
		s.do("release", s.newest().name)
	}
}

// startOnOlderCluster leaves room to upgrade. Upgrades go to each minor version's
// newest patch, and never down, since other moves restart pods by the fault of
// Kubernetes itself.
func (s *story) startOnOlderCluster() {
	s.Kubernetes = fmt.Sprint("1.", kinds.DefaultVersion.Minor-1-s.Pick(2))
	s.version = s.Kubernetes
}

func (s *story) upgradeCluster() {
	now, err := kinds.ParseVersion(s.version)
	if err != nil || now.Minor >= kinds.DefaultVersion.Minor {
		return
	}
	if next := fmt.Sprint("1.", now.Minor+1); s.permits("node-failures") && s.OneIn(3) {
		s.do("cluster", tree.Map{"version": next, "drain": true})
	} else {
		s.do("cluster", next)
	}
}

// inject adds only what no edit writes, since no operator can know that such an
// edit has come to mean nothing. It adds only to pods, since a new default in a
// workload's template makes Kubernetes itself roll.
func (s *story) inject() {
	pods := tree.List{"Pod"}
	sidecar := tree.Map{"sidecar": tree.Map{"name": "mesh-proxy", "image": "example.com/proxy:1"}}
	s.do("inject", choice.Of(s.Stream, sidecar, sidecar,
		tree.Map{"default": tree.Map{"pod": tree.Map{"setHostnameAsFQDN": false}}, "kinds": pods},
		tree.Map{"default": tree.Map{"within": ".securityContext", "container": tree.Map{"securityContext": tree.Map{"procMount": "Default"}}}, "kinds": pods},
	))
}

func (s *story) somePod() string { return fmt.Sprint("#", s.Pick(max(s.release.survey.Pods, 2))) }

func (s *story) breakPod() {
	how := choice.Of(s.Stream, "unready", "unready", "kill", "kill", "kill", "evict", "crashContainer")
	s.do(how, s.somePod())
	if how == "unready" {
		s.rollMeanwhile()
	}
}

// rollMeanwhile often follows a lasting breakage, which matters most to a rollout.
func (s *story) rollMeanwhile() {
	if s.permits("images") && !s.noEdits && s.Pick(2) == 0 {
		editing((*story).newImages)(s)
	}
}

// holdPod deletes a pod that somebody else's finalizer then keeps.
func (s *story) holdPod() {
	pod := s.somePod()
	s.add(draft.Step{Kind: "patch", Hurried: true, Value: tree.Map{
		"object": "Pod/" + pod, "strategic": tree.Map{"metadata": tree.Map{"finalizers": tree.List{"example.com/keep"}}},
	}})
	s.do("kill", pod)
	s.rollMeanwhile()
}

func (s *story) breakNode() {
	how := "drain"
	// A lost node takes minutes to be noticed and emptied.
	if s.Speed == 0 && s.OneIn(2) {
		how = "lose"
	}
	if !slices.ContainsFunc(s.mends, func(m draft.Step) bool { return m.Kind == "restore" }) {
		s.do(how, choice.Of(s.Stream, cluster.DefaultNodes()...).Name)
	}
}

// waitLong lets timers fire: past a resync, past a day, or into a certificate's renewal.
func (s *story) waitLong() {
	if s.Speed == 0 {
		s.do("advance", choice.Of(s.Stream, "365d", "90d", "25h", "11h"))
	}
}

func (s *story) upsetOperator() {
	if s.release.name == "" {
		return
	}
	if s.OneIn(4) {
		s.do("operator", "resync")
	} else {
		s.do("operator", choice.Of(s.Stream, "restart", "crash"))
	}
}

func (s *story) upsetWatch() {
	watches := s.release.survey.Watches
	if len(watches) == 0 {
		return
	}
	watch := choice.Of(s.Stream, append(slices.Clone(watches), fault.All)...)
	switch s.Pick(4) {
	case 0, 1:
		if !slices.ContainsFunc(s.mends, func(m draft.Step) bool { return m.Kind == "unhold" }) {
			s.do("hold", watch)
		}
	case 2:
		s.do("delay", tree.Map{"watch": watch, "by": s.seconds(choice.Of(s.Stream, 1.0, 5, 20))})
	default:
		s.do("expire", watch)
	}
}

func (s *story) schedule() { s.add(s.scheduleStep()) }

func (s *story) scheduleStep() draft.Step {
	value := tree.Map{"seed": int64(s.seed())}
	if s.OneIn(2) {
		value["priorities"] = true
	}
	// Random faults are of every kind.
	if s.permits(requestFaults) && s.permits("watch-faults") && s.permits("operator-restarts") && s.OneIn(2) {
		value["faults"] = true
	}
	return draft.Step{Kind: "schedule", Value: value}
}
