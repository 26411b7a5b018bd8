package state

import (
	"fmt"
	"io"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/actor/typed"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/kube"
	"github.com/rollcheck/rollcheck/internal/timeline"
)

// Write saves what a run left of the user's objects, and of what was made for
// them. It is a List as kubectl prints it, under a comment with the version.
func Write(w io.Writer, h history.History, secrets bool) error {
	line, end := timeline.New(h), len(h)-1
	began := slices.IndexFunc(h, func(e history.Event) bool {
		write, _ := e.Fact.(history.Write)
		return write.Actor == history.User
	})
	list := struct {
		APIVersion string        `json:"apiVersion"`
		Kind       string        `json:"kind"`
		Items      []kube.Object `json:"items"`
	}{APIVersion: "v1", Kind: "List"}
	for _, life := range line.Lives {
		// What came before the user's first write belongs to the cluster or the release.
		if life.Exists(end) && life.Created >= began && (secrets || life.Key.GroupKind != typed.Secrets.GroupKind()) {
			list.Items = append(list.Items, life.At(end))
		}
	}
	text, err := yaml.Marshal(list)
	if err == nil {
		_, err = fmt.Fprintf(w, "# rollcheck state, version %d, Kubernetes %s\n%s", FormatVersion, line.SettingAt(end).Kubernetes, text)
	}
	return err
}
