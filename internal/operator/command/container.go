package command

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/rollcheck/rollcheck/internal/operator/sandbox"
)

// This file has what differs for a program that is an image. Such a one does not stand in for
// its container: it is started as a kubelet would start that.

// runtimePath is the PATH that container runtimes give an image which has none.
const runtimePath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// IsImage tells whether the program runs in the files of an image that has been pulled.
func (p *Program) IsImage() bool { return p.Command.Image != nil }

// inImage returns what to run. given has the container's variables, and defaults those that
// any other takes the place of.
func (p *Program) inImage(given, defaults environment) (sandbox.Program, error) {
	image := p.Command.Image
	env := environment{"PATH": runtimePath, "HOME": "/root", "HOSTNAME": p.pod.Name}
	maps.Copy(env, defaults)
	env.set(image.Env)
	maps.Copy(env, given)
	env.set(p.Env)
	args := p.imageArgs(given)
	if len(args) == 0 {
		return sandbox.Program{}, errors.New("its image has no entry point, and its Deployment no command")
	}
	return sandbox.Program{Root: image.Root, Dir: cmp.Or(p.container().WorkingDir, image.WorkingDir), Args: args, Env: env.list()}, nil
}

// imageArgs follows Kubernetes: a container's command takes the place of the image's entry
// point and of its arguments, and a container's args of those alone. The user's come last.
func (p *Program) imageArgs(env environment) []string {
	c := p.container()
	entry, args := p.Command.Image.Entrypoint, p.Command.Image.Cmd
	if len(c.Command) > 0 {
		entry, args = env.expandAll(c.Command), nil
	}
	if len(c.Args) > 0 {
		args = env.expandAll(c.Args)
	}
	return slices.Concat(p.withoutGivenFlags(slices.Concat(entry, args)), p.Args[1:])
}

// Executable returns the file on this machine that the program's process begins with.
func (p *Program) Executable() (string, error) {
	if !p.IsImage() {
		return p.Args[0], nil
	}
	literal := environment{}
	for _, v := range p.container().Env {
		literal[v.Name] = v.Value
	}
	command, err := p.inImage(literal, nil)
	if err != nil {
		return "", err
	}
	_, file, err := command.Executable()
	return file, err
}

// set takes NAME=value words.
func (e environment) set(settings []string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		e[name] = value
	}
}

func (e environment) expandAll(words []string) (expanded []string) {
	for _, word := range words {
		expanded = append(expanded, e.expand(word))
	}
	return expanded
}
