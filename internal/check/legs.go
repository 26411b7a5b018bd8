package check

import (
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/nodes/podstatus"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// Leg is the time from one switch of release to the next.
type Leg struct {
	// From is empty for the first.
	From, To string
	Objects  []Tally
}

// Tally counts the pods that a top-level object had as a leg began, and those of
// them that were restarted during it with no cause.
type Tally struct {
	Root            kube.Key
	Pods, Restarted int
}

// legs leaves out one that never came to rest, of which nothing can be said.
func (j *judge) legs() (legs []Leg) {
	spurious := map[*timeline.Life]int{}
	for _, d := range j.disruptions() {
		if _, known := spurious[d.pod]; !known && !j.hasCause(d) {
			spurious[d.pod] = d.at
		}
	}
	var leg Leg
	began, rested := 0, false
	conclude := func(end int) {
		for _, root := range j.Roots() {
			t := Tally{Root: root}
			for _, pod := range liveAt(j.PodsUnder(root), began) {
				if podstatus.Finished(pod.Pod(began)) {
					continue
				}
				if t.Pods++; spurious[pod] > began && spurious[pod] < end {
					t.Restarted++
				}
			}
			if t.Pods > 0 {
				leg.Objects = append(leg.Objects, t)
			}
		}
		if rested && len(leg.Objects) > 0 {
			legs = append(legs, leg)
		}
	}
	for at, e := range j.History {
		switch fact := e.Fact.(type) {
		case history.Setting:
			if fact.Release != leg.To {
				conclude(at)
				leg, began, rested = Leg{From: leg.To, To: fact.Release}, at, false
			}
		case history.Settled:
			// The first leg begins when there are pods to restart.
			if rested = len(liveAt(j.Pods, began)) > 0; !rested {
				began = at
			}
		}
	}
	conclude(len(j.History))
	return legs
}
