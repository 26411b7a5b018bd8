# Targets that fuzz. They run from the repository's root; docs/fuzzing.md
# describes them.

FUZZ_TIME ?= 2m
FUZZ_TARGETS := FuzzSpuriousRollouts FuzzMissedRollouts FuzzReleaseSequences FuzzSchedules
FUZZ_SEED ?= 1
FUZZ_RUNS ?= 20000
STORE_RUNS ?= 3000
FUZZ_SHARD ?= 1/1
# A regular expression that chooses flaws.
FLAWS ?= .
NIGHTLY_TEST := go test -tags nightly -count 1 -timeout 0 -v ./fuzz -seed $(FUZZ_SEED)

.PHONY: fuzz fuzz-inputs fuzz-soundness fuzz-store fuzz-statefulset fuzz-power fuzz-nightly

fuzz: ## Run each go test -fuzz target on the reference operator (FUZZ_TIME=2m).
	@set -ex; for target in $(FUZZ_TARGETS); do go test ./fuzz -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME); done

fuzz-inputs: ## Fuzz the scenario loader and the API server's HTTP handler (FUZZ_TIME=2m).
	go test ./internal/scenario -run '^$$' -fuzz '^FuzzParse$$' -fuzztime $(FUZZ_TIME)
	go test ./internal/simcluster/apiserver -run '^$$' -fuzz '^FuzzHandler$$' -fuzztime $(FUZZ_TIME)

fuzz-soundness: build ## Look for false alarms on the reference operator (FUZZ_RUNS=20000).
	bin/rollcheck fuzz --reference --runs $(FUZZ_RUNS) --seed $(FUZZ_SEED) --shard $(FUZZ_SHARD) --keep-going --dir rollcheck-fuzz/reference

fuzz-store: build ## Look for false alarms on each style of the store, which is a command (STORE_RUNS=3000).
	go build -o bin/store ./reference/store
	@set -ex; for style in "" rolling poll defer; do \
		bin/rollcheck fuzz --operator "STYLE=$$style bin/store" --install reference/store/install -f reference/store/samples/shop.yaml \
			--runs $(STORE_RUNS) --seed $(FUZZ_SEED) --shard $(FUZZ_SHARD) --keep-going --dir rollcheck-fuzz/store-$$style; \
	done

fuzz-statefulset: ## Look for false alarms on an operator that manages a StatefulSet.
	$(NIGHTLY_TEST) -run '^TestSoundness'

fuzz-power: ## Measure how soon the fuzzer finds each flaw (FLAWS=regexp).
	$(NIGHTLY_TEST) -run '^TestPower/($(FLAWS))'

fuzz-nightly: fuzz fuzz-inputs fuzz-soundness fuzz-store fuzz-statefulset fuzz-power
