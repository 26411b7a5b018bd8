package command

import (
	"regexp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// Image is that of the operator's container, or empty if the manifests have none.
func (p *Program) Image() string { return p.container().Image }

// WithTag returns an image's name with another tag, and with no digest.
func WithTag(image, tag string) string {
	name, _ := splitTag(image)
	return name + ":" + notInTags.ReplaceAllString(tag, "-")
}

func splitTag(image string) (name, tag string) {
	name, _, _ = strings.Cut(image, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon], name[colon+1:]
	}
	return name, ""
}

var notInTags = regexp.MustCompile(`[^\w.-]`)

// Retag returns manifests that name another image wherever they named one: in the
// Deployment, and in the variables, arguments and settings that tell the operator of it.
func Retag(manifests []*unstructured.Unstructured, old, image string) (retagged []*unstructured.Unstructured) {
	mention := regexp.MustCompile(`(^|[\s="'])` + regexp.QuoteMeta(old) + `($|[\s,"'])`)
	replace := func(text string) string { return mention.ReplaceAllString(text, "${1}"+image+"${2}") }
	for _, o := range manifests {
		if o.GetKind() == "CustomResourceDefinition" {
			retagged = append(retagged, o)
			continue
		}
		o = o.DeepCopy()
		tree.Walk(o.Object, func(path tree.Path, value any) bool {
			// An image without a tag may be a plain word, such as "controller", that other
			// fields have for other reasons.
			isImage := strings.ContainsAny(old, ":/") || path.Last() == "image" || path.Last() == "value"
			if text, ok := value.(string); ok && isImage {
				tree.Set(o.Object, path, replace(text))
			}
			return true
		})
		retagged = append(retagged, o)
	}
	return retagged
}

// StaleMentions returns the words that still have an image's tag once Retag has put another
// image in its place, among those that an operator is told. Such a one is often the image of a
// sidecar, which the other release would have changed too.
func StaleMentions(manifests []*unstructured.Unstructured, old, image string) []string {
	_, oldTag := splitTag(old)
	_, tag := splitTag(image)
	if oldTag == tag || oldTag == "" || oldTag == "latest" {
		return nil
	}
	mentions := sets.New[string]()
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`="',`, r) }
	collect := func(_ tree.Path, value any) bool {
		for _, word := range strings.FieldsFunc(tree.As[string](value), isSeparator) {
			if word == oldTag || strings.HasSuffix(word, ":"+oldTag) {
				mentions.Insert(word)
			}
		}
		return true
	}
	for _, o := range manifests {
		switch o.GetKind() {
		case "Deployment", "StatefulSet":
			tree.Walk(tree.Get(o.Object, "spec", "template", "spec"), collect)
		case "ConfigMap":
			tree.Walk(o.Object["data"], collect)
		}
	}
	return sets.List(mentions.Delete(old))
}
