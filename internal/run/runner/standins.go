package runner

import (
	"context"
	"io"
	"net"
	"net/http"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/operator/command"
	"github.com/rollcheck/rollcheck/internal/operator/inprocess"
	"github.com/rollcheck/rollcheck/internal/operator/timeskip"
)

// standIns are the processes of the commands that answer for pods. They start once the first
// release is installed, so that its kinds are there to watch, and last as long as the run.
type standIns struct {
	env     *environment
	cluster http.Handler
	log     io.Writer
	// processes has nil for one that has yet to start. Only the scheduler writes to it, before
	// anything can dial.
	processes map[*command.Program]*command.Process
	// ended has those whose end has been reported.
	ended sets.Set[*command.Program]
}

func newStandIns(config Config, env *environment, cluster http.Handler) *standIns {
	s := &standIns{env: env, log: config.Log, processes: map[*command.Program]*command.Process{}, ended: sets.New[*command.Program]()}
	s.cluster = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cluster.ServeHTTP(w, r.WithContext(kube.WithActor(r.Context(), history.PodActor)))
	})
	for _, program := range config.standIns() {
		s.processes[program] = nil
	}
	return s
}

func (c Config) standIns() (programs []*command.Program) {
	for _, rule := range c.Answers {
		if rule.Program != nil {
			programs = append(programs, rule.Program)
		}
	}
	return programs
}

// start starts those that have not been.
func (s *standIns) start() {
	in := inprocess.Surroundings{Actor: history.PodActor, Cluster: s.cluster, Record: s.env.record, Wake: s.env.wake, Log: s.log}
	for program, process := range s.processes {
		switch {
		case process != nil:
		case s.env.processes == nil:
			s.processes[program] = command.StartOnWallClock(program, in).Process
		case s.env.commands != nil && timeskip.Supports(program.Args[0]) == nil:
			s.processes[program] = command.StartSkipping(program, in, s.env.processes).Process
		default:
			s.processes[program] = command.StartAwaited(program, in, s.env.processes).Process
		}
	}
}

func (s *standIns) dial(ctx context.Context, program *command.Program) (net.Conn, error) {
	return s.processes[program].DialStandIn(ctx)
}

// check doubts the run if one has ended, since its pods have fallen silent.
func (s *standIns) check() {
	for program, process := range s.processes {
		if process != nil && process.Exit() != nil && !s.ended.Has(program) {
			s.ended.Insert(program)
			s.env.doubt("the command that answers for pods does not: %s", process.DiagnoseStandIn())
		}
	}
}

func (s *standIns) kill() {
	for _, process := range s.processes {
		if process != nil {
			process.Kill()
		}
	}
}
