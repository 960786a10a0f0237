# These steps need only Go and make, and no root. CONTRIBUTING.md says when to run each.

GOLANGCI_LINT_VERSION := 2.12.2
# The first run compiles the linter, which takes minutes. To use a built one: make lint GOLANGCI_LINT=golangci-lint
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)

# The binary is static. With one setting for all steps, they share what Go has compiled.
export CGO_ENABLED := 0

.PHONY: test lint race build cross windows macos bench bench-commands pgo docs

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# The code that shares memory between goroutines. The report's tests run every analysis at the same time.
CONCURRENT := ./trace/ ./stats/ $(addprefix ./internal/,base/order base/parallel model meter loop session table report \
	export/... analysis/check analysis/idle analysis/nsysstats analysis/replay)

# On Linux this needs a C compiler. The SQLite driver is left as it is: watching it too would take most of the time.
race:
	CGO_ENABLED=1 go test -race -gcflags='modernc.org/...=-race=false -d=checkptr=0' $(CONCURRENT)

build:
	go build -o nsysq ./cmd/nsysq

# Only whether it compiles matters here, so the optimiser is off.
cross: windows macos

windows:
	GOOS=windows GOARCH=amd64 go build -pgo=off -gcflags=all='-N -l' -o /dev/null ./cmd/nsysq

macos:
	GOOS=darwin GOARCH=arm64 go build -pgo=off -gcflags=all='-N -l' -o /dev/null ./cmd/nsysq

# The hot loops.
bench:
	go test -run '^$$' -bench . -benchmem ./...

# Whole commands, on a 1 GB export that it generates in build/bench. docs/performance.md has the method.
bench-commands:
	go run ./internal/bench

# The profile that guides the compiler. Rewrite it after changing a hot loop.
pgo:
	go run ./internal/bench -pgo

# Rewrites docs/reference.md, and adds new flags, columns and Go names to the lists of released ones.
docs:
	go test ./cmd/nsysq -run 'Reference|Released' -update
