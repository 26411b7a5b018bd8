package state

import (
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/rollcheck/rollcheck/internal/base/fieldpath"
	"github.com/rollcheck/rollcheck/internal/base/tree"
	"github.com/rollcheck/rollcheck/internal/history"
	"github.com/rollcheck/rollcheck/internal/history/redact"
	"github.com/rollcheck/rollcheck/internal/history/timeline"
	"github.com/rollcheck/rollcheck/internal/simcluster/actor/typed"
)

// Write saves what a run left of the user's objects, and of what was made for
// them. It is a List as kubectl prints it, under a comment with the version.
//
// conceals says, by who made a Secret, whether its values must stay out of the file.
// They are then replaced by stand-ins, there and wherever they were copied to.
func Write(w io.Writer, h history.History, maker Maker, conceals func(creator string) bool) error {
	line, end := timeline.New(h), len(h)-1
	concealed := func(life *timeline.Life) bool {
		return life.Key.GroupKind == typed.Secrets.GroupKind() && conceals(life.Creator)
	}
	var secrets redact.Secrets
	for _, life := range line.Lives {
		secrets.LearnNames(life.At(end))
		if concealed(life) {
			for _, v := range life.Versions {
				secrets.Learn(v.Object)
			}
		}
	}
	// What came before the user's first write belongs to the cluster or the release.
	began := slices.IndexFunc(h, func(e history.Event) bool {
		write, _ := e.Fact.(history.Write)
		return write.Actor == history.User
	})
	var items []tree.Map
	var standIns redact.StandIns
	for _, life := range line.Lives {
		if life.Exists(end) && life.Created >= began {
			o := &unstructured.Unstructured{Object: tree.Clone(fieldpath.Content(life.At(end)))}
			secrets.DisguiseObject(o, concealed(life), &standIns)
			items = append(items, o.Object)
		}
	}
	text, err := yaml.Marshal(tree.Map{"apiVersion": "v1", "kind": "List", "items": items})
	if err == nil {
		_, err = fmt.Fprintf(w, headerFormat+"%s%s", FormatVersion, line.SettingAt(end).Kubernetes, maker.comment(), text)
	}
	return err
}

// Maker is the program under which a state was saved, and the image that it ran as.
type Maker struct{ Program, Image string }

func (m Maker) comment() string {
	if m.Image == "" {
		return ""
	}
	return fmt.Sprintf("# made by program %s, as image %s\n", m.Program, m.Image)
}
