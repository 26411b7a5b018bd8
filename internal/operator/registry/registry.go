// Package registry reaches the OCI registries that images and charts come from, with the
// credentials that the user's own tools keep. Those go no further than this process.
package registry

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"helm.sh/helm/v3/pkg/helmpath"
)

// Get fetches the manifest that a reference names.
func Get(ctx context.Context, reference string) (*remote.Descriptor, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, fmt.Errorf("write it as REGISTRY/NAME:TAG or REGISTRY/NAME@DIGEST: %w", err)
	}
	credentials := authn.NewMultiKeychain(authn.DefaultKeychain, helmKeychain{})
	found, err := remote.Get(parsed, remote.WithContext(ctx), remote.WithAuthFromKeychain(credentials), remote.WithUserAgent("rollcheck"))
	refusal, refused := errors.AsType[*transport.Error](err)
	if !refused {
		return found, err
	}
	host := parsed.Context().RegistryStr()
	switch refusal.StatusCode {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%s has no %s in %s", host, parsed.Identifier(), parsed.Context().RepositoryStr())
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s refuses access; check the name, and log in with docker login or helm registry login: %w", host, err)
	}
	return nil, err
}

// helmKeychain has what helm registry login saved, which is in Docker's format.
type helmKeychain struct{}

func (helmKeychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	path := os.Getenv("HELM_REGISTRY_CONFIG")
	if path == "" {
		path = helmpath.ConfigPath("registry", "config.json")
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return authn.Anonymous, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := config.LoadFromReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	host := target.RegistryStr()
	if host == name.DefaultRegistry {
		host = authn.DefaultAuthKey
	}
	login, err := saved.GetAuthConfig(host)
	login.ServerAddress = ""
	if err != nil || login == (types.AuthConfig{}) {
		return authn.Anonymous, err
	}
	return authn.FromConfig(authn.AuthConfig{
		Username: login.Username, Password: login.Password, IdentityToken: login.IdentityToken, RegistryToken: login.RegistryToken,
	}), nil
}
