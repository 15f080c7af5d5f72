// Package alert runs the user's notification command.
package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/config"
	"baton/internal/delivery"
)

// Alert is what the command reads on stdin.
type Alert struct {
	api.Event
	// Summary is one line for a person, free of control characters.
	Summary string   `json:"summary"`
	Kind    api.Kind `json:"kind"`
	Window  string   `json:"window"`
	Cwd     string   `json:"cwd"`
	Reply   *string  `json:"reply"`
}

func (a Alert) summary() string {
	what, detail := string(a.Outcome), a.Detail
	switch {
	case a.Blocked != nil:
		what, detail = "asks", a.Blocked.Detail
	case a.Outcome == api.OutcomeError:
		what = "failed"
	case a.ExitCode != nil:
		detail = fmt.Sprint("code ", *a.ExitCode)
	case a.Reply != nil:
		detail = *a.Reply
	}
	if detail = delivery.Preview(detail); detail == "" {
		return a.Name + " " + what
	}
	return a.Name + " " + what + ": " + detail
}

// Run runs the command once, in dir. The agent's words reach it on stdin alone, never in its command line.
func Run(ctx context.Context, settings config.Notify, dir string, alert Alert) error {
	alert.Summary = alert.summary()
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(alert); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, settings.Timeout.Duration)
	defer cancel()
	var complaint head
	command := exec.CommandContext(ctx, "/bin/sh", "-c", settings.Command)
	command.Dir, command.Stdin, command.Stderr = dir, &input, &complaint
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	// What it leaves running in the background may hold its stderr open.
	command.WaitDelay = 100 * time.Millisecond
	switch err := command.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("it was still running after %s", settings.Timeout)
	case len(complaint) > 0:
		return fmt.Errorf("%w: %s", err, delivery.Preview(string(complaint)))
	default:
		return err
	}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const most = 1024
	*h = append(*h, data[:min(len(data), most-len(*h))]...)
	return len(data), nil
}
