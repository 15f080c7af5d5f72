# Real agents for the tests are installed here, and never run with your own HOME.
AGENTS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/baton-agents
PREFIX ?= $(HOME)/.local
# For example GO_TEST_FLAGS=-race.
GO_TEST_FLAGS ?=

.PHONY: build install demo test test-agents agents lint tmux sshd

build:
	CGO_ENABLED=0 go build -trimpath -o bin/baton ./cmd/baton

install: build
	install -d "$(PREFIX)/bin"
	install bin/baton "$(PREFIX)/bin/baton"

demo: build tmux
	bin/baton demo

test: tmux sshd
	go test $(GO_TEST_FLAGS) -timeout 30m ./...

test-agents: tmux agents
	BATON_TEST_AGENTS="$(AGENTS)" go test $(GO_TEST_FLAGS) -timeout 45m -count=1 -tags agents -run '^Test(EveryAgent|Real)' ./e2e

agents:
	scripts/need npm
	mkdir -p "$(AGENTS)"
	cmp -s e2e/agents/package.json "$(AGENTS)/installed" || { \
		cp e2e/agents/package.json "$(AGENTS)/" && npm install --prefix "$(AGENTS)" --no-audit --no-fund --no-package-lock && \
		cp e2e/agents/package.json "$(AGENTS)/installed"; }

lint:
	golangci-lint run ./...
	golangci-lint run --build-tags agents ./e2e/...
	GOOS=linux go vet ./...
	GOOS=darwin go vet ./...

tmux:
	@scripts/need tmux

sshd:
	@scripts/need sshd openssh-server
