GO ?= go
CELLBENCH = $(GO) run ./cmd/cellbench
# Outside files with known answers. Tests that need them skip if they are absent.
export CELLBENCH_TESTDATA ?= $(abspath ../shared/testdata)
# The modelled benchmarks; narrow them with BENCH=GEMM.
BENCH ?= .
MODELLED = $(GO) test ./bench -run '^$$' -bench '$(BENCH)' -modelled

.PHONY: report test lint generate bench benchstat benchdiff verify sensitivity host peers

report: ## RESULTS.md, its figures and index.html
	$(CELLBENCH) report

test:
	$(GO) test ./...
	$(GO) test -C docs/tutorial .

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	$(GO) vet ./...
	$(GO) tool staticcheck ./...

generate: ## the instruction names, the builder's methods and the native kernels' assembly
	$(GO) generate ./...

bench: ## everything: modelled, native, and the simulator's own speed
	$(GO) test ./bench -run '^$$' -bench '$(BENCH)' -timeout 0

benchstat: ## the variants side by side, one table a kernel
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && $(MODELLED) >"$$dir/all" || { cat "$$dir/all"; exit 1; }; \
	for kernel in $$(sed -n 's|^Benchmark\([^/]*\)/.*variant=.*|\1|p' "$$dir/all" | uniq); do \
		$(GO) tool benchstat -filter ".name:$$kernel .unit:cell-ns/op" -table '' -row .fullname -col /variant "$$dir/all" || exit; echo; \
	done

benchdiff: ## modelled times at BASE=rev beside those of this tree
	@test -n "$(BASE)" || { echo "name a commit: make benchdiff BASE=HEAD~1"; exit 2; }
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && mkdir "$$dir/tree" && \
	git archive -o "$$dir/tar" '$(BASE)' && tar -xf "$$dir/tar" -C "$$dir/tree" && \
	(cd "$$dir/tree" && $(MODELLED)) >"$$dir/base" && $(MODELLED) >"$$dir/here" || { tail "$$dir/base" "$$dir/here" 2>/dev/null; exit 1; }; \
	$(GO) tool benchstat -filter .unit:cell-ns/op base="$$dir/base" here="$$dir/here"

verify: ## every kernel and variant in exact mode at the paper's size, and 1,000 random experiments, against fast mode
	$(GO) test ./bench -run 'Verify|FastAgrees' -verify -v -timeout 0

sensitivity: ## each study's error as the estimated parameters move by 20%
	$(CELLBENCH) sensitivity

host: ## the native kernels on this computer, beside the Cell
	$(CELLBENCH) host --plot host.svg

peers: ## the native kernels beside OpenBLAS, FFTW, OpenJPEG, OpenCV and VOLK
	bench/peers/run $(KERNELS)
