package command

import (
	"fmt"
	"regexp"
	"strings"
)

// remedies has the likely fix for what a failed start says, most specific first.
var remedies = []struct {
	symptom *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`flag provided but not defined|unknown (shorthand )?flag|unrecognized (option|argument)|invalid option`),
		"the command does not take the arguments of its Deployment; give this release its own install manifests, or --deployment none"},
	{regexp.MustCompile(`address already in use`),
		"another program has its port; stop that one, or change the port with a flag in the command"},
	{regexp.MustCompile(`(?i)service token file|kubernetes.io/serviceaccount`),
		"without user namespaces, a script cannot be given the service account's files; have it fall back to $KUBECONFIG"},
	{regexp.MustCompile(`no matches for kind|could not find the requested resource|failed to get restmapping|customresourcedefinitions\.\S+ \S+ not found`),
		"it needs a CRD that is not installed; add it with --install, or turn off the feature that needs it"},
	{regexp.MustCompile(`no such host|network is unreachable|dial udp`),
		"it needs a server outside the cluster, and has no network; turn that feature off with a flag in the command"},
	{regexp.MustCompile(`(?i)env(ironment)? ?var|must be set|is not set`),
		"it needs a variable; put NAME=value before the command, or give --install the manifests that have its Deployment"},
	{regexp.MustCompile(`exec format error`), "the program was built for another system; build it for this one"},
	{regexp.MustCompile(`no such file or directory|permission denied`),
		"it needs a file from its image or its pod; give --install the manifests that have its Deployment, or point it to a local copy with a flag"},
	{regexp.MustCompile(`x509:`),
		"the API server would not trust its certificate; leave its certificate folder at the default, or install its Deployment"},
	{regexp.MustCompile(`webhooks do not answer`),
		"the manifests have webhooks that the command does not serve there; turn them on, leave them out of --install, or add their Service"},
	{regexp.MustCompile(`waiting for a lease`), "turn leader election off with a flag in the command"},
	{regexp.MustCompile(errNoRequest.Error()),
		"name the operator's own program, which must run until it is stopped, and connect by $KUBECONFIG or as in a pod; " +
			"if it waits before it does, raise --quiet-period"},
}

// Diagnose says why the process is not running: what became of it, the end of
// its log, and the likely fix.
func (p *Process) Diagnose() string {
	var unready, exit error
	p.locked(func() { unready, exit = p.unready, p.exit })
	var b strings.Builder
	if exit != nil {
		fmt.Fprintf(&b, "it ends every time (%v)", exit)
	} else {
		fmt.Fprint(&b, unready)
	}
	command := strings.Join(p.Args, " ")
	if p.IsImage() {
		command = strings.Join(p.imageArgs(nil), " ") + ", in " + p.Origin
	} else if args := p.containerArgs(); len(args) > 0 {
		command += ", and from its Deployment " + strings.Join(args, " ")
	}
	tail := p.log.end()
	symptoms := fmt.Sprint(exit, tail, unready)
	fmt.Fprintf(&b, "\n  command: %s", command)
	if len(tail) == 0 {
		b.WriteString("\n  it logged nothing")
	} else {
		fmt.Fprintf(&b, "\n  its log ends:\n    %s", strings.Join(tail, "\n    "))
	}
	// An ending that names a flag has its own remedy.
	if fix := remedyFor(symptoms); fix != "" && !strings.Contains(fmt.Sprint(exit), "--install") {
		fmt.Fprintf(&b, "\n  likely fix: %s", fix)
	}
	return b.String()
}

// remedyFor is empty if there is none.
func remedyFor(symptoms string) string {
	for _, remedy := range remedies {
		if remedy.symptom.MatchString(symptoms) {
			return remedy.fix
		}
	}
	return ""
}
