# `make help` lists the targets.

TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),$(TOOLS)/bin/golangci-lint)
# The examples are modules of their own, as users' operators are.
OPERATORS := examples/lws examples/kuberay
EXAMPLES := examples/kubebuilder examples/kubebuilder/test/rollout $(OPERATORS)

# Runs make much short-lived garbage and keep little.
export GOGC ?= 400

.PHONY: browser test race bench build dist installs vet lint generate seeds as-commands examples nightly help

# The slowest package comes first, so that the others run beside it. The linter does go vet's work.
test: ## Run the tests that need only Go.
	go test -vet off -timeout 25m ./scenarios ./...
	go -C examples/kubebuilder/test/rollout test -vet off ./...

race: ## Run those under the race detector.
	go test -race -timeout 0 ./...

bench: ## Measure speed and memory against their goals, on an idle machine (BENCH=regexp).
	internal/realcluster/controlplane/fetch-programs.sh "$(PROGRAMS)" $(KUBERNETES)
	go test -tags e2e -timeout 0 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x ./e2e/bench -programs "$(abspath $(PROGRAMS))"

build: ## Build bin/rollcheck.
	go build -o bin/rollcheck ./cmd/rollcheck

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist

dist: ## Build a release archive for each of PLATFORMS, in dist/.
	@set -ex; mkdir -p "$(DIST)"; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; cp LICENSE README.md "$$stage"; \
	for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.stamped=$(VERSION)' -o "$$stage" ./cmd/rollcheck; \
		tar -czf "$(DIST)/rollcheck-$(VERSION)-$$GOOS-$$GOARCH.tar.gz" -C "$$stage" rollcheck LICENSE README.md; \
	done
	cd "$(DIST)" && shasum -a 256 rollcheck-$(VERSION)-*.tar.gz > SHA256SUMS

installs: ## Install what is committed in each way, and follow the manual with it.
	go test -tags e2e -count 1 -timeout 0 -v ./e2e/install

vet: ## Type-check everything, the cluster suites and the examples too.
	@set -ex; for module in . $(EXAMPLES); do go -C $$module build ./...; go -C $$module vet -tags e2e,nightly ./...; done

# In one workspace, the modules' dependencies are analysed once.
lint: export GOWORK := $(TOOLS)/go.work
lint: $(GOLANGCI_LINT) ## Run golangci-lint on all code.
	mkdir -p $(TOOLS) && rm -f $(GOWORK) && go work init . $(EXAMPLES)
	GOGC=200 $(GOLANGCI_LINT) run $(addsuffix /...,. $(addprefix ./,$(EXAMPLES)))

$(TOOLS)/bin/golangci-lint:
	GOWORK=off GOBIN=$(TOOLS)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)

generate: ## Regenerate the reference operator's deep copies and manifests, and the JSON Schemas.
	go generate ./...

seeds: ## Run the catalogue under 200 seeds, and compare 1,000 histories across processes.
	go test -count 1 -timeout 0 ./scenarios -seeds 200
	go test -count 1 -timeout 0 ./sim -seeds 1000

as-commands: ## Run the catalogue with the reference operator as a command, and again beside four busy loops.
	go test -tags nightly -count 1 -timeout 0 ./scenarios -run Commands
	go test -tags nightly -count 1 -timeout 0 ./scenarios -run Commands -busy 4

browser: ## Test the HTML report in headless Chromium.
	go test -tags e2e -count 1 ./internal/report

examples: ## Check LeaderWorkerSet and KubeRay.
	@set -ex; for module in $(OPERATORS); do go -C $$module test -count 1 -timeout 60m -v ./...; done

nightly: vet seeds as-commands race browser examples dist installs fuzz-nightly conformance-all conformance-mutants e2e-local e2e ## Run everything that is too long for a pull request.

help: ## List the targets.
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 22

include e2e/conformance.mk
include e2e/confirm/confirm.mk
include fuzz/fuzz.mk
