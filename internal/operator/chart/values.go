package chart

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
	"github.com/rollcheck/rollcheck/internal/base/tree"
)

// readValues takes the files and then the settings, as Helm does whatever their order.
func readValues(release manifest.HelmRelease) (chartutil.Values, error) {
	values := tree.Map{}
	for _, file := range release.Values {
		text, err := manifest.Files{}.ReadFile(file)
		if err != nil {
			return nil, err
		}
		more, err := chartutil.ReadValues(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		merge(values, more)
	}
	for _, setting := range release.Set {
		if err := strvals.ParseInto(setting, values); err != nil {
			// The value may be a password.
			key, _, _ := strings.Cut(setting, "=")
			return nil, fmt.Errorf("the setting of %s is not KEY=VALUE as helm --set takes it; a comma in a value needs a backslash", key)
		}
	}
	return values, nil
}

// merge keeps a null, since that removes one of the chart's defaults later.
func merge(into, from tree.Map) {
	for key, value := range from {
		earlier, wasMap := into[key].(tree.Map)
		later, isMap := value.(tree.Map)
		if wasMap && isMap {
			merge(earlier, later)
		} else {
			into[key] = value
		}
	}
}
