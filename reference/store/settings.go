package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// style is one of the correct designs. The variable STYLE chooses it.
type style string

const (
	// onDelete has the operator replace the pods of its StatefulSets itself.
	onDelete style = ""
	// rolling leaves that to Kubernetes, a rack at a time.
	rolling style = "rolling"
	// polling is onDelete with no watch on Secrets. It notices them at its periodic sync.
	polling style = "poll"
	// deferring is onDelete that lets each edit lie for a second, in case more follow.
	deferring style = "defer"
)

type settings struct {
	style style
	flaw  flaw
	way   way
	// syncPeriod is how often each Store is reconciled for no other reason. SYNC sets it.
	syncPeriod time.Duration
	// withoutGateway leaves the Deployment out. GATEWAY=off sets it.
	withoutGateway bool
	// ownImage, if OPERATOR_IMAGE gives it, runs as an init container of the database, as
	// it does for operators that bring a tool into their pods.
	ownImage string
}

// readSettings refuses a name that it does not know, which would otherwise run the
// correct operator in a test of a flawed one.
func readSettings() (s settings, err error) {
	s = settings{
		style:          style(os.Getenv("STYLE")),
		flaw:           flaw(os.Getenv("FLAW")),
		way:            way(os.Getenv("ASK")),
		syncPeriod:     30 * time.Minute,
		withoutGateway: os.Getenv("GATEWAY") == "off",
		ownImage:       os.Getenv("OPERATOR_IMAGE"),
	}
	if s.flaw != correct && !slices.Contains(flaws, s.flaw) {
		return s, fmt.Errorf("there is no flaw %q; choose from %q", s.flaw, flaws)
	}
	if styles := []style{rolling, polling, deferring}; s.style != onDelete && !slices.Contains(styles, s.style) {
		return s, fmt.Errorf("there is no style %q; choose from %q, or none", s.style, styles)
	}
	if ways := []way{byHTTP, byService, byExec}; s.way != unasked && !slices.Contains(ways, s.way) {
		return s, fmt.Errorf("there is no way to ask called %q; choose from %q, or none", s.way, ways)
	}
	if period := os.Getenv("SYNC"); period != "" {
		s.syncPeriod, err = time.ParseDuration(period)
	}
	return s, err
}
