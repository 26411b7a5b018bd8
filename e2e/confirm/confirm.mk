# Targets that run scenarios on real clusters. They run from the repository's root;
# docs/real-clusters.md describes them.

# With OFFLINE=1, no image is pulled: podman and a node image are made here. That
# takes root, Debian and cgroup v1.
OFFLINE ?=
# A Ginkgo label filter, such as "founding" or "!catalogue".
E2E_LABELS ?=
# Specs mostly wait for their cluster, so this many run at once, each on a cluster of its own.
E2E_CLUSTERS ?= 3
E2E := $(TOOLS)/e2e
NODE_IMAGE := $(E2E)/node-$(KUBERNETES).tar
CONFIRM_FLAGS = -programs "$(abspath $(PROGRAMS))" -store $(E2E)/store $(E2E_FLAGS)
OFFLINE_PACKAGES := podman netavark aardvark-dns runc iptables iproute2 debootstrap

.PHONY: e2e e2e-local node-image engine

# The suite is compiled first, since an offline engine's namespace has no network.
e2e: $(if $(OFFLINE),node-image,engine) build ## Run the scenarios on kind, and compare with the simulator (OFFLINE=1).
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES_UPGRADE)
	CGO_ENABLED=0 GOOS=linux go build -o $(E2E)/groupset-operator ./reference/cmd/groupset-operator
	go build -o $(E2E)/store ./reference/store
	go tool ginkgo build --tags e2e ./e2e/confirm
	$(if $(OFFLINE),kindconfigs/offline/with-engine.sh $(E2E)/engine $(NODE_IMAGE)) \
		go tool ginkgo --timeout 4h -v --procs $(E2E_CLUSTERS) --fail-on-empty --label-filter '$(E2E_LABELS)' e2e/confirm/confirm.test -- \
		-cluster kind $(if $(OFFLINE),-image localhost/kind-node:local) -operator $(E2E)/groupset-operator \
		-rollcheck $(CURDIR)/bin/rollcheck -artifacts $(E2E)/artifacts $(CONFIRM_FLAGS)

e2e-local: ## Run the founding cases and the store's on a local control plane, and compare with the simulator.
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES)
	go build -o $(E2E)/store ./reference/store
	go tool ginkgo --timeout 3h --tags e2e --procs $(E2E_CLUSTERS) --fail-on-empty --label-filter '$(or $(E2E_LABELS),founding || store)' ./e2e/confirm -- \
		-cluster local -artifacts $(E2E)/artifacts $(CONFIRM_FLAGS)

engine:
	@docker info >/dev/null 2>&1 || podman info >/dev/null 2>&1 || { \
		echo "make e2e needs a container engine. Install and start Docker or podman; or, as root on Debian, run make e2e OFFLINE=1." >&2; exit 1; }

node-image: $(NODE_IMAGE) ## Build a kind node image from Debian's and conda-forge's packages.
	@dpkg -s $(OFFLINE_PACKAGES) >/dev/null 2>&1 || $(INSTALL_OFFLINE_PACKAGES)

INSTALL_OFFLINE_PACKAGES = { apt-get update && apt-get install --yes --no-install-recommends $(OFFLINE_PACKAGES); }

$(NODE_IMAGE): $(shell find kindconfigs/offline/node -type f) kindconfigs/offline/build-node-image.sh
	$(INSTALL_OFFLINE_PACKAGES)
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES)
	kindconfigs/offline/build-node-image.sh "$(PROGRAMS)/$(KUBERNETES)/bin" $(E2E)
	mv $(E2E)/node.tar $@
