GO ?= go
CELLBENCH = $(GO) run ./cmd/cellbench
# Outside files with known answers. Tests that need them skip if they are absent.
export CELLBENCH_TESTDATA ?= $(abspath ../shared/testdata)
# Narrow the benchmarks with BENCH=GEMM.
BENCH ?= .
BENCHMARKS = $(GO) test ./bench -run '^$$' -bench '$(BENCH)' -timeout 0
MODELLED = $(BENCHMARKS) -modelled

# "make benchstat ON=host" times the native variants instead, each COUNT times. A 95% interval needs six.
COUNT ?= 6
ifeq ($(ON),host)
VARIANTS = $(BENCHMARKS) -host -count $(COUNT) -benchtime 100ms
TIME = ns/op
else
VARIANTS = $(MODELLED)
TIME = cell-ns/op
endif

.PHONY: report test lint generate bench benchstat benchdiff verify sensitivity host peers

report: ## RESULTS.md, its plots and index.html
	$(CELLBENCH) report

test:
	$(GO) test ./...
	$(GO) test -C docs/tutorial .
	$(GO) test -C bench/peers ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(GO) vet ./...
	$(GO) tool staticcheck ./...

generate: ## the instruction names, the builder's methods and the native kernels' assembly
	$(GO) generate ./...

bench: ## everything: modelled, native, and the simulator's own speed
	$(BENCHMARKS) -long

benchstat: ## each variant beside the reference, one table per problem; the rows are unlike, so their geomean is dropped
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	$(VARIANTS) >"$$dir/all" || { cat "$$dir/all"; exit 1; }; \
	$(GO) run ./bench/internal/pair <"$$dir/all" >"$$dir/pairs" || { grep '^No ' "$$dir/all"; exit 1; }; \
	$(GO) tool benchstat -filter .unit:$(TIME) -table problem -col code "$$dir/pairs" | grep -v geomean

benchdiff: ## modelled times at BASE=rev beside those of this tree
	@test -n "$(BASE)" || { echo "name a commit: make benchdiff BASE=HEAD~1"; exit 2; }
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && mkdir "$$dir/tree" && \
	git archive -o "$$dir/tar" '$(BASE)' && tar -xf "$$dir/tar" -C "$$dir/tree" && \
	(cd "$$dir/tree" && $(MODELLED)) >"$$dir/base" && $(MODELLED) >"$$dir/here" || { tail "$$dir/base" "$$dir/here" 2>/dev/null; exit 1; }; \
	$(GO) tool benchstat -filter .unit:cell-ns/op base="$$dir/base" here="$$dir/here"

verify: ## every kernel and variant in exact mode at the paper's size, and 1,200 random experiments, against fast mode
	$(GO) test ./bench -run 'Verify|FastAgrees' -verify -v -timeout 0

sensitivity: ## each study's error as the estimated parameters move by 20%
	$(CELLBENCH) sensitivity

host: ## the native kernels on this computer, beside the Cell
	$(CELLBENCH) host --plot host.svg

peers: ## the native kernels beside OpenBLAS, FFTW and other libraries
	bench/peers/run $(KERNELS)
