# Real agents for the tests are installed here, and never run with your own HOME.
AGENTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/baton-agents
PREFIX ?= $(HOME)/.local
# For example GO_TEST_FLAGS=-race.
GO_TEST_FLAGS ?=
VERSION ?= $(shell git describe --tags --always --dirty --abbrev=12 2>/dev/null)
GORELEASER ?= $(or $(shell command -v goreleaser),go run github.com/goreleaser/goreleaser/v2@v2.17.0)
MANUAL = CGO_ENABLED=0 go run -trimpath ./tools/manual

.PHONY: build install demo test test-agents test-versions test-random agents bench soak fuzz lint tmux sshd

build:
	CGO_ENABLED=0 go build -trimpath -ldflags "-X baton/internal/cli.release=$(VERSION)" -o bin/baton ./cmd/baton

install: build
	install -d "$(PREFIX)/bin"
	install bin/baton "$(PREFIX)/bin/baton"
	$(MANUAL) share "$(PREFIX)/share"

.PHONY: docs screenshot share packages shells

docs:
	$(MANUAL) reference docs/commands.md

screenshot: build tmux
	go run ./tools/screenshot bin/baton docs/top.svg

# Man pages and completion scripts, for the packages.
share:
	rm -rf bin/share
	$(MANUAL) share bin/share

packages:
	$(GORELEASER) release --snapshot --clean

# What the tests of worktrees, completion, man pages and notifications run.
test: shells
shells:
	@scripts/need git
	@scripts/need jq
	@scripts/need zsh
	@scripts/need fish
	@scripts/need man man-db
	@test -e /usr/share/bash-completion/bash_completion || scripts/need bash-completion

demo: build tmux
	bin/baton demo

test: tmux sshd
	go test $(GO_TEST_FLAGS) -timeout 30m ./...

test-agents: tmux agents
	BATON_TEST_AGENTS="$(AGENTS)" go test $(GO_TEST_FLAGS) -timeout 45m -count=1 -tags agents -run '^Test(EveryAgent|Real)' ./e2e

agents:
	scripts/need npm
	scripts/need git
	scripts/need dpkg-deb dpkg
	mkdir -p "$(AGENTS)"
	cmp -s e2e/agents/package.json "$(AGENTS)/installed" || { \
		cp e2e/agents/package.json "$(AGENTS)/" && npm install --prefix "$(AGENTS)" --no-audit --no-fund --no-package-lock && \
		cp e2e/agents/package.json "$(AGENTS)/installed"; }
	scripts/newer-node "$(AGENTS)/node"

test-versions: tmux
	scripts/need npm
	scripts/test-versions "$(AGENTS)" $(GO_TEST_FLAGS)

SEEDS ?= 1-200
test-random: tmux agents
	BATON_TEST_SEEDS=$(SEEDS) BATON_TEST_AGENTS="$(AGENTS)" go test $(GO_TEST_FLAGS) -timeout 0 -count=1 -parallel 4 -tags agents -run '^TestRealRandomRuns$$' ./e2e

soak: tmux
	BATON_SOAK=10m go test -count=1 -timeout 30m -v -run '^TestSoak$$' ./e2e

FUZZ_TIME ?= 10s
fuzz:
	@grep -r -o --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ target; do \
		echo "$$file $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZ_TIME) "./$$(dirname "$$file")" || exit; done

# For example BENCH="handoff scale" for some sections only.
bench: build tmux agents sshd
	go run ./bench -baton bin/baton -agents "$(AGENTS)" $(BENCH)

lint:
	golangci-lint run ./...
	golangci-lint run --build-tags agents ./e2e/...
	GOOS=linux go vet ./...
	GOOS=darwin go vet ./...

tmux:
	@scripts/need tmux

sshd:
	@scripts/need sshd openssh-server
