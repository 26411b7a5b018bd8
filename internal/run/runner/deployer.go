package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/run/fault"
)

// deployer does to the operator what an administrator would, and waits for the outcome.
// Steps know it as step.Supervisor.
type deployer struct {
	ctx        context.Context
	env        *environment
	releases   []*Release
	cluster    testCluster
	wire       *fault.Layer
	supervisor *supervisor
	scheduler  *scheduler
	restorer   restorer
}

// Switch installs a release, and has it take over. The old one goes on for overlap.
func (d *deployer) Switch(name string, overlap time.Duration) error {
	release := named(d.releases, name)
	if release == nil {
		return fmt.Errorf("there is no release %q", name)
	}
	old, leaving := d.supervisor.withdraw()
	stopLater := false
	switch {
	case overlap > 0:
		d.supervisor.stop(leaving, overlap)
	case leaving != nil && d.env.mode.operatorRunsFree:
		// As in a cluster, the old webhooks answer while the manifests are applied.
		stopLater = true
	default:
		d.supervisor.stop(leaving, 0)
		d.scheduler.RunUntil(2*d.env.mode.gracePeriod, func() bool { return len(d.supervisor.processes) == 0 })
	}
	d.env.changeSetting(func(setting *history.Setting) { setting.Release = name })
	if err := d.install(old, release); err != nil {
		return err
	}
	before, after := release.tasksOf(old != nil)
	if err := d.preparePods(release, before); err != nil {
		return err
	}
	if stopLater {
		d.supervisor.stop(leaving, 0)
	}
	if old == nil {
		if err := d.restorer.restore(); err != nil {
			return err
		}
	}
	d.supervisor.deploy(release)
	if err := d.awaitStart(overlap); err != nil {
		return err
	}
	return d.runTasks(release, after)
}

// preparePods does what comes before the start of a release that is an image.
func (d *deployer) preparePods(release *Release, tasks []command.Task) error {
	if !release.isCommand() || !release.command.IsImage() {
		return nil
	}
	if err := d.supervisor.newPodFolder(); err != nil {
		return err
	}
	return d.runTasks(release, tasks)
}

// install applies a release's manifests over those of the old one, if there is one.
func (d *deployer) install(old, release *Release) (err error) {
	ctx := kube.WithActor(d.ctx, history.Installer)
	api := d.cluster.Target()
	var remarks []string
	apply := func() { err = release.bundle.Install(ctx, api) }
	if old != nil {
		apply = func() { remarks, err = release.bundle.Replace(ctx, api, old.bundle) }
		for _, key := range old.webhooks {
			if slices.Contains(release.webhooks, key) {
				continue
			}
			if err := api.Delete(ctx, key, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
	}
	if !d.scheduler.await(apply) {
		return errors.New("the install manifests were never accepted")
	}
	for _, remark := range remarks {
		d.env.record.Record(history.Remark{Text: fmt.Sprintf("from %s to %s, %s", old.Name, release.Name, remark)})
	}
	return err
}

// awaitStart fails if the operator does not come up, and no fault explains it.
func (d *deployer) awaitStart(overlap time.Duration) error {
	s := d.supervisor
	lastAttempt := s.exits + d.env.mode.startAttempts
	d.scheduler.RunUntil(d.env.mode.startLimit+overlap, func() bool {
		return s.running() || s.exits >= lastAttempt || s.stalled()
	})
	why := "no process of it was started"
	switch {
	case s.running() || d.wire.Faulty():
		return nil
	case s.current != nil && s.exits < lastAttempt:
		why = s.current.Diagnose()
	case s.lastExit != nil:
		why = s.lastExit.Diagnose()
	}
	d.env.record.Record(history.NotStarted{Why: why})
	return fmt.Errorf("the operator does not start: %s", why)
}

func (d *deployer) Crash() error   { return d.disturb(d.supervisor.crash) }
func (d *deployer) Restart() error { return d.disturb(d.supervisor.restart) }
func (d *deployer) Resync() error  { return d.disturb(d.supervisor.resync) }

func (d *deployer) disturb(how func()) error {
	if d.supervisor.release == nil {
		return errors.New("no operator is installed; a release step must come first")
	}
	if !d.scheduler.RunUntil(d.env.mode.startLimit, func() bool { return d.supervisor.current != nil }) {
		return errors.New("the operator is not running")
	}
	how()
	// If it does not come back, the checks will say what came of that.
	_ = d.awaitStart(0)
	return nil
}
