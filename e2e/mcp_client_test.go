package e2e

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// toolbox is a client of one `baton mcp`.
type toolbox struct {
	*world
	session  *sdk.ClientSession
	progress atomic.Int32
}

// args are a tool's arguments.
type args map[string]any

func (w *world) tools() *toolbox {
	w.t.Helper()
	return w.toolsOf("baton", "mcp")
}

// toolsOf connects to a program that is, or runs, the server.
func (w *world) toolsOf(program string, arguments ...string) *toolbox {
	w.t.Helper()
	b := &toolbox{world: w}
	command := w.Command(context.Background(), program, arguments...)
	command.Env = slices.Concat(command.Env, w.extra)
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *sdk.ProgressNotificationClientRequest) { b.progress.Add(1) },
	})
	var err error
	if b.session, err = client.Connect(w.t.Context(), &sdk.CommandTransport{Command: command}, nil); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = b.session.Close() })
	return b
}

// toolResult is what a model reads of a call.
type toolResult struct {
	text   string
	failed bool
}

// begin makes a call beside the test.
func (b *toolbox) begin(ctx context.Context, params *sdk.CallToolParams) <-chan toolResult {
	done := make(chan toolResult, 1)
	go func() {
		result, err := b.session.CallTool(ctx, params)
		if err != nil {
			done <- toolResult{text: "no result: " + err.Error(), failed: true}
			return
		}
		done <- toolResult{text: result.Content[0].(*sdk.TextContent).Text, failed: result.IsError}
	}()
	return done
}

func (b *toolbox) succeeded(result toolResult) gjson.Result {
	b.t.Helper()
	if result.failed || !json.Valid([]byte(result.text)) {
		b.t.Fatalf("the call failed: %.2000s", result.text)
	}
	return gjson.Parse(result.text)
}

// call requires that a tool succeeds.
func (b *toolbox) call(tool string, arguments args) gjson.Result {
	b.t.Helper()
	return b.succeeded(<-b.begin(b.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments}))
}

// fails requires a tool error that mentions each of the phrases.
func (b *toolbox) fails(tool string, arguments args, phrases ...string) {
	b.t.Helper()
	result := <-b.begin(b.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	lacks := func(phrase string) bool { return !strings.Contains(result.text, phrase) }
	if !result.failed || strings.HasPrefix(result.text, "no result") || slices.ContainsFunc(phrases, lacks) {
		b.t.Fatalf("%s %.200v gave %.2000s, want a tool error that mentions %q", tool, arguments, result.text, phrases)
	}
}

// has requires these values at these paths of a result.
func (w *world) has(result gjson.Result, pathsAndValues ...string) gjson.Result {
	w.t.Helper()
	for pair := range slices.Chunk(pathsAndValues, 2) {
		if got := result.Get(pair[0]).String(); got != pair[1] {
			w.t.Fatalf("%s is %.200q, want %.200q, in %.2000s", pair[0], got, pair[1], result.Raw)
		}
	}
	return result
}

func monitoring(targets ...string) args { return args{"sessionIds": targets} }

func (a args) and(name string, value any) args {
	a[name] = value
	return a
}
