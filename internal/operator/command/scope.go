package command

import (
	"regexp"
	"slices"
	"strings"
)

// scopeSetting matches the variables and flags that say which namespaces an operator watches,
// such as WATCH_NAMESPACE and --namespaces.
var scopeSetting = regexp.MustCompile(`(?i)^(\w+_)?watch(ed)?[_-]?namespaces?$|^namespaces([_-]to[_-]watch)?$`)

// WatchedNamespaces returns those that the program is told to keep to, if any.
func (p *Program) WatchedNamespaces() []string {
	env := environment{}
	for _, v := range p.container().Env {
		env[v.Name] = env.expand(v.Value)
		if from := v.ValueFrom; from != nil && from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace" {
			env[v.Name] = p.pod.Namespace
		}
	}
	env.set(p.Env)

	settings := flagsIn(slices.Concat(p.Args, env.expandAll(p.containerArgs())))
	for _, setting := range append(settings, env.list()...) {
		name, value, _ := strings.Cut(setting, "=")
		if scopeSetting.MatchString(name) && value != "" && value != "*" {
			return strings.Fields(strings.ReplaceAll(value, ",", " "))
		}
	}
	return nil
}

// flagsIn returns the flags among some words as name=value.
func flagsIn(words []string) (flags []string) {
	for i, word := range words {
		if !isFlag(word) {
			continue
		}
		flag := strings.TrimLeft(word, "-")
		if _, inline := flagName(word); !inline && i+1 < len(words) && !isFlag(words[i+1]) {
			flag += "=" + words[i+1]
		}
		flags = append(flags, flag)
	}
	return flags
}
