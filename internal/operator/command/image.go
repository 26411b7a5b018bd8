package command

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// Image is that of the operator's container, or empty if the manifests have none.
func (p *Program) Image() string { return p.container().Image }

// WithTag returns an image's name with another tag, and with no digest.
func WithTag(image, tag string) string {
	name, _, _ := strings.Cut(image, "@")
	// A colon before the last slash is that of a registry's port.
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		name = name[:colon]
	}
	return name + ":" + notInTags.ReplaceAllString(tag, "-")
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
