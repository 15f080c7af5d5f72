// Package doctor checks an installation, and says how to put each fault right.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/client"
	"baton/internal/config"
	"baton/internal/setup"
	"baton/internal/tmux"
)

// Status is how a check came out.
type Status string

// The ways a check can come out. With a warning baton works, but not all of it.
const (
	Passed Status = "ok"
	Warned Status = "warn"
	Failed Status = "fail"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is every finding. OK says that none failed.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// patience is how long a socket may take to answer.
const patience = 5 * time.Second

// Examine runs the checks side by side, as agents are slow to tell their versions.
func Examine(ctx context.Context, c *client.Client, env []string, version string) Report {
	checks := []func() Check{
		func() Check { return binary(c, version) },
		func() Check { return tmuxProgram(ctx) },
		func() Check { return tmuxServer(ctx, c.Site.Tmux) },
		func() Check { return daemon(ctx, c) },
		func() Check { return settings(c.Homes.Config) },
	}
	machine, err := setup.ThisMachine(env, c.Site.Tmux)
	if err != nil {
		checks = append(checks, func() Check { return failure("setup", err) })
	}
	for _, target := range setup.Targets() {
		if err == nil && machine.Has(target) {
			checks = append(checks, func() Check { return wiring(ctx, machine, target) })
		}
	}
	report := Report{Checks: make([]Check, len(checks))}
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { report.Checks[i] = check() })
	}
	running.Wait()
	report.OK = !slices.ContainsFunc(report.Checks, func(check Check) bool { return check.Status == Failed })
	return report
}

func failure(name string, err error) Check {
	cause := api.AsError(err)
	return Check{name, Failed, cause.Message, cause.Hint}
}

func binary(c *client.Client, version string) Check {
	check := Check{Name: "baton", Status: Passed, Detail: version + " at " + c.Build.Path}
	if _, err := exec.LookPath("baton"); err != nil {
		check.Status, check.Detail, check.Fix = Warned, check.Detail+", not on PATH", "add its folder to PATH, so that agents can run it"
	}
	return check
}

const installTmux = "install tmux 3.2 or later with your package manager, such as `apt install tmux` or `brew install tmux`"

func tmuxProgram(ctx context.Context) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	version, err := tmux.Version(ctx, "tmux")
	if err != nil {
		return Check{"tmux", Failed, err.Error(), installTmux}
	}
	return Check{Name: "tmux", Status: Passed, Detail: version}
}

func tmuxServer(ctx context.Context, server tmux.Server) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	info, err := server.Info(ctx)
	check := Check{Name: "tmux server", Status: Failed, Detail: fmt.Sprintf("%s: %v", server.Socket, err)}
	switch {
	case err == nil:
		check.Status, check.Detail = Passed, info.Version+" at "+server.Socket
	case errors.Is(err, tmux.ErrNoServer):
		check.Status, check.Detail = Passed, "none at "+server.Socket+"; `baton spawn` starts one"
	case errors.Is(err, os.ErrPermission):
		check.Fix = "inside a sandbox, use baton's MCP tools; otherwise run baton as the user who owns the server"
	case errors.Is(err, context.DeadlineExceeded):
		check.Fix = "if the server was stopped by a signal, resume it with `kill -CONT`"
	default:
		check.Fix = installTmux + ", and restart the server"
	}
	return check
}

func daemon(ctx context.Context, c *client.Client) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	status, err := c.Status(ctx, false)
	switch {
	case errors.Is(err, client.ErrDown):
		if err := c.Site.Check(); err != nil && !os.IsNotExist(err) {
			return failure("daemon", err)
		}
		return Check{Name: "daemon", Status: Passed, Detail: "not running; the next command starts it"}
	case errors.Is(err, context.DeadlineExceeded):
		return Check{"daemon", Failed, c.Site.Socket() + " does not answer", "end the process that listens there, which is then restarted; its log is " + c.Site.Log()}
	case err != nil:
		return failure("daemon", err)
	case status.Journal == "":
		return Check{"daemon", Failed, "it runs, but could not start work", "run `baton ls`, which gives the cause"}
	}
	return Check{Name: "daemon", Status: Passed, Detail: fmt.Sprintf("pid %d at %s, journal %s", status.PID, status.Socket, status.Journal)}
}

func settings(dir string) Check {
	if _, err := config.Load(dir); err != nil {
		return failure("config", err)
	}
	check := Check{Name: "config", Status: Passed, Detail: config.Path(dir)}
	if _, err := os.Stat(config.Path(dir)); err != nil {
		check.Detail = "the defaults, as there is no " + check.Detail
	}
	return check
}

func wiring(ctx context.Context, machine setup.Machine, target string) Check {
	check := Check{Name: "dots", Status: Warned}
	remark := ""
	if target != "tmux" {
		version := agent.AskVersion(ctx, target, nil)
		check.Name, check.Detail = target, cmp.Or(string(version), "version unknown")+"; "
		adapter, _ := known.ByKind(api.Kind(target))
		tested := adapter.Traits().Versions
		if tested.Refuses(version) {
			return Check{target, Failed, tested.Remark(version), "upgrade " + target}
		}
		remark = tested.Remark(version)
	}
	plan, err := machine.Prepare(ctx, []string{target}, false)
	switch {
	case err != nil:
		check.Detail, check.Fix = check.Detail+err.Error(), "put that right, and run `baton setup "+target+"`"
	case len(plan.Changes) > 0:
		var lacking []string
		for _, change := range plan.Changes {
			lacking = append(lacking, change.What)
		}
		check.Detail, check.Fix = check.Detail+"missing or out of date: "+strings.Join(slices.Compact(lacking), ", "), "run `baton setup "+target+"`"
	case target == "codex" && machine.CodexAwaitsReview():
		check.Detail, check.Fix = check.Detail+"its hooks await your review", setup.CodexReview
	default:
		check.Status, check.Detail = Passed, check.Detail+"set up"
	}
	if remark != "" {
		check.Status, check.Detail = Warned, check.Detail+"; "+remark
		check.Fix = cmp.Or(check.Fix, "if a message ends as unconfirmed or gap, use a version in that range, or upgrade baton")
	}
	return check
}
