package provision

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/rollcheck/rollcheck/internal/base/strict"
	"github.com/rollcheck/rollcheck/internal/realcluster/live"
)

// named is a context of the user's kubeconfig. It is never the current one by default.
type named struct {
	site     *live.Site
	callback string
}

func newContext(name string, o Options) (Provider, error) {
	file, err := clientcmd.NewDefaultClientConfigLoadingRules().Load()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if file.Contexts[name] == nil {
		return nil, strict.Unknown("cluster", name, append([]string{Kind, Local}, slices.Sorted(maps.Keys(file.Contexts))...))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("the context %s: %w", name, err)
	}
	return &named{&live.Site{Name: name, Config: config, Guest: &o.Guest, Keep: o.Keep, Progress: o.Progress}, o.Callback}, nil
}

func (n *named) Provide(ctx context.Context, _ string) (_ *live.Site, err error) {
	if n.site.Callback.Host == "" {
		if n.site.Callback, err = findCallback(ctx, n.site.Config, n.callback, loopback); err != nil {
			return nil, fmt.Errorf("the context %s: %w", n.site.Name, err)
		}
	}
	return n.site, nil
}

func (*named) Close() error { return nil }
