package cli

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/spf13/cobra"

	"baton/internal/agent"
	"baton/internal/api"
)

const (
	// hookPatience is how long a hook waits for its payload to begin, or for the disk. Agents allow it 3 s.
	hookPatience = 2 * time.Second
	// payloadPatience is for the rest of a payload. An agent that is slow to write that is not waiting for the hook.
	payloadPatience = time.Minute
)

func (a *app) hookCommand() *cobra.Command {
	var installed bool
	command := &cobra.Command{
		Use:   "hook AGENT [EVENT]",
		Short: "Pass on a hook's payload; agents run this",
		Long: `Pass the JSON payload on stdin to the daemon. It prints nothing, always exits with 0, waits half a second for the daemon
at most, and does nothing outside tmux, so it never disturbs the agent that runs it.`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(command *cobra.Command, args []string) {
			done, deadline := make(chan struct{}), time.NewTimer(hookPatience)
			go func() {
				defer close(done)
				if payload, err := a.readPayload(deadline); err == nil && len(args) > 0 {
					a.hook(command.Context(), args, payload, installed)
				}
			}()
			select {
			case <-done:
			case <-deadline.C:
			}
		},
	}
	command.Flags().BoolVar(&installed, "installed", false, "say nothing for an agent that spawn has given hooks of its own")
	return command
}

// readPayload reads one JSON value, whether or not stdin then ends, and moves the deadline as it goes.
func (a *app) readPayload(deadline *time.Timer) (payload json.RawMessage, err error) {
	input := io.LimitReader(a.In, api.MaxReportBytes)
	decoder := json.NewDecoder(input)
	if decoder.More() {
		deadline.Reset(payloadPatience)
	}
	err = decoder.Decode(&payload)
	if deadline.Reset(hookPatience); err != nil {
		_, _ = io.Copy(io.Discard, input) // or the agent would see its write fail
	}
	return payload, err
}

func (a *app) hook(ctx context.Context, args []string, payload []byte, installed bool) {
	if installed && a.getenv(agent.WiredVariable) == args[0] {
		return
	}
	report := api.Report{Hook: api.Kind(args[0]), Payload: payload}
	if len(args) > 1 {
		report.Event = args[1]
	}
	if c, err := a.client(); err == nil && c.Caller.Pane != "" {
		_ = c.Report(ctx, report) // an agent must not see its hook fail
	}
}
