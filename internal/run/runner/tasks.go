package runner

import (
	"fmt"

	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
)

// A release that is an image brings tasks: init containers, and Jobs. What they do to the
// cluster is the release's doing, so a hook that restarts pods is found out.

// tasksOf returns a release's, for an install or for an upgrade.
func (r *Release) tasksOf(upgrade bool) (before, after []command.Task) {
	if !r.isCommand() {
		return nil, nil
	}
	return r.command.Tasks(upgrade)
}

// supportsSkipping returns why the clock cannot skip for a program, or for one of its tasks.
func supportsSkipping(program *command.Program) error {
	programs := []*command.Program{program}
	for _, upgrade := range []bool{false, true} {
		before, after := program.Tasks(upgrade)
		for _, task := range append(before, after...) {
			programs = append(programs, task.Program)
		}
	}
	for _, p := range programs {
		executable, err := p.Executable()
		if err != nil {
			return err
		}
		if err := timeskip.Supports(executable); err != nil {
			return err
		}
	}
	return nil
}

// newPodFolder gives the pods of the release that comes next a place for the volumes that
// their containers share. It is that of an idle sandbox, which sees to its removal.
func (s *supervisor) newPodFolder() error {
	holder, err := sandbox.Open(nil)
	if err != nil {
		return err
	}
	s.podFolders = append(s.podFolders, holder)
	return nil
}

// withPodFolder returns a program of the newest release, with its volumes in their place.
func (s *supervisor) withPodFolder(program *command.Program) *command.Program {
	if !program.IsImage() {
		return program
	}
	return program.Sharing(s.podFolders[len(s.podFolders)-1].Folder)
}

// runTasks runs each to its end, and tries again as a kubelet would.
func (d *deployer) runTasks(release *Release, tasks []command.Task) error {
	for _, task := range tasks {
		failure := d.runTask(release, task)
		for attempt := 1; failure != nil && attempt < d.env.mode.startAttempts; attempt++ {
			d.scheduler.RunUntil(d.env.mode.restartBackOff, func() bool { return false })
			failure = d.runTask(release, task)
		}
		if failure != nil {
			return fmt.Errorf("%s does not succeed: %w", task.Name, failure)
		}
	}
	return nil
}

func (d *deployer) runTask(release *Release, task command.Task) error {
	s := d.supervisor
	actor := fmt.Sprintf("%s (%s)", history.Operator(release.Name, 1), task.Name)
	// It may have an account of its own, and is not held to any.
	link := d.wire.Connect(actor, "")
	in := s.surroundings(link, task.Account().Namespace)
	var process *command.Process
	if d.env.commands != nil {
		process = command.StartSkipping(s.withPodFolder(task.Program), in, d.env.commands).Process
	} else {
		process = command.StartOnWallClock(s.withPodFolder(task.Program), in).Process
	}
	defer process.Kill()
	defer link.Sever()
	d.scheduler.RunUntil(d.env.mode.startLimit, func() bool { return process.Exit() != nil || link.Severed() })
	return process.TaskFailure()
}
