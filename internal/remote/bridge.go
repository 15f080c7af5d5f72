package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"baton/internal/agent"
	"baton/internal/api"
)

// BridgeCommand is the hidden command that ssh runs on a host.
const BridgeCommand = "_bridge"

// Bridge is the far end of a link. It passes each request to its own machine's daemon.
type Bridge struct {
	Daemon api.Service
	// Environ is what a spawned program gets.
	Environ []string
	Version string
}

// Serve answers requests, side by side, until in ends.
func (b Bridge) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if _, err := io.WriteString(out, greeting(b.Version)); err != nil {
		return err
	}
	var writing, mu sync.Mutex
	write := func(id uint64, frame api.Frame) {
		if line, err := encode(answer{ID: id, Frame: frame}); err == nil {
			writing.Lock()
			defer writing.Unlock()
			_, _ = out.Write(line) // a link that is gone ends the input too
		}
	}
	running := map[uint64]context.CancelFunc{}
	cancel := func(id uint64) {
		mu.Lock()
		defer mu.Unlock()
		if end := running[id]; end != nil {
			end()
			delete(running, id)
		}
	}
	lines := bufio.NewScanner(in)
	for lines.Buffer(nil, maxLine); lines.Scan(); {
		// An option that this version does not know must not be dropped in silence.
		decoder := json.NewDecoder(bytes.NewReader(lines.Bytes()))
		decoder.DisallowUnknownFields()
		var o order
		switch err := decoder.Decode(&o); {
		case err != nil:
			write(o.ID, api.Frame{Error: api.Errorf(api.CodeFailure, "its baton, %s, cannot read this request: %v", b.Version, err).Hintf(sameVersion)})
		case o.Request == nil:
			cancel(o.ID)
		default:
			ctx, end := context.WithCancel(ctx)
			mu.Lock()
			running[o.ID] = end
			mu.Unlock()
			go func() {
				defer cancel(o.ID)
				b.pass(ctx, *o.Request, func(frame api.Frame) { write(o.ID, frame) })
			}()
		}
	}
	return lines.Err()
}

const sameVersion = "install the same version of baton on both machines"

func (b Bridge) pass(ctx context.Context, request api.Request, write func(api.Frame)) {
	if spawn := request.Spawn; spawn != nil {
		if spawn.Env = b.Environ; !filepath.IsAbs(spawn.Cwd) {
			spawn.Cwd = filepath.Join(agent.Getenv(b.Environ, "HOME"), strings.TrimPrefix(spawn.Cwd+"/", "~/"))
		}
	}
	switch response, err := b.Daemon.Call(ctx, request, func(p api.Progress) { write(api.Frame{Progress: &p}) }); {
	case ctx.Err() != nil:
	case err != nil:
		write(api.Frame{Error: api.AsError(err)})
	default:
		write(api.Frame{Response: &response})
	}
}
