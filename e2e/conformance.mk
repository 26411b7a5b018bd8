# Targets that compare the simulator with real Kubernetes programs. They run
# from the repository's root; docs/conformance.md describes them.

PROGRAMS ?= .tools/kubernetes
KUBERNETES ?= 1.34.3
KUBERNETES_ALL ?= 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3
# The version-change specs move one control plane between these. They are the
# same for every version, so they run only with the last.
KUBERNETES_UPGRADE := 1.33.4 1.34.0 1.34.3
with_upgrade = $(filter $(KUBERNETES),$(lastword $(KUBERNETES_UPGRADE)))
# A Ginkgo label filter, such as "objects || rollouts".
LABELS ?= $(if $(with_upgrade),,!version-change)
# Flags for the suite, such as "-objects 100 -seed 7".
E2E_FLAGS ?=

.PHONY: conformance conformance-all conformance-mutants

# Most specs spend their time waiting for real programs, so three run at once.
conformance: ## Compare the simulator with one real Kubernetes version (KUBERNETES=1.34.3).
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES) $(if $(with_upgrade),$(KUBERNETES_UPGRADE))
	go tool ginkgo --tags e2e --procs 3 --fail-on-empty --label-filter '$(LABELS)' ./e2e -- \
		-programs "$(abspath $(PROGRAMS))" -kubernetes $(KUBERNETES) $(E2E_FLAGS)

conformance-all: ## Compare it with each of 1.29 to 1.34.
	@failed=; for version in $(KUBERNETES_ALL); do \
		$(MAKE) conformance KUBERNETES=$$version || failed="$$failed $$version"; \
	done; \
	[ -z "$$failed" ] || { echo "Conformance failed on$$failed" >&2; exit 1; }

conformance-mutants: ## Check that the suite fails when a default or a controller rule is removed.
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES_UPGRADE)
	go test -tags e2e -count 1 -timeout 60m -parallel 5 -v ./e2e/mutants -programs "$(abspath $(PROGRAMS))"
