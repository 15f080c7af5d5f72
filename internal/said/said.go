// Package said turns what programs say of themselves into observations.
package said

import (
	"cmp"
	"slices"
	"strings"

	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/progstatus"
	"baton/internal/state"
	"baton/internal/tmux"
)

// InReport reads a report, or the payload of a hook.
func InReport(r *api.Report) ([]state.Observation, error) {
	if r.Hook != "" {
		adapter, found := known.ByKind(r.Hook)
		if !found {
			return nil, api.Errorf(api.CodeUsage, "baton has no adapter for %q", r.Hook).Hintf("use `baton report`, which works for any program")
		}
		observations, err := adapter.Hook(r.Event, r.Payload)
		for i := range observations {
			observations[i].Source, observations[i].Stamp = state.FromHook, r.Time
		}
		return observations, err
	}
	o := state.Observation{Source: state.FromReport, Kind: state.Leveled, Level: state.Level(r.State), Reply: r.Reply, Text: r.Detail, Prompt: r.Prompt}
	if r.State == api.Blocked {
		o.Dialog = &api.Dialog{Kind: r.Kind, Detail: r.Detail, Options: r.Options}
		if r.Kind == "" {
			o.Dialog.Kind = api.Wall
		}
		if r.Detail == "" && r.Reply != nil {
			o.Dialog.Detail = *r.Reply
		}
	}
	_, err := api.ParseReport(string(r.State))
	return []state.Observation{o}, err
}

// InRecords sums a pane's records up as one status.
func InRecords(records progstatus.Records) state.Observation {
	o := state.Observation{Source: state.FromOSC, Kind: state.Leveled, Level: state.LevelCleared, ListsTasks: true}
	root, hasRoot := records.Root()
	if hasRoot {
		o.Level = state.Level(root.State)
	}
	if root.State == progstatus.Error {
		o.Text = cmp.Or(root.Msg, root.Title)
	}
	for _, id := range records.Busy() {
		if hasRoot && !strings.HasPrefix(id, "startup/") {
			o.Tasks = append(o.Tasks, state.Task{ID: id})
		}
	}
	slices.SortFunc(o.Tasks, func(a, b state.Task) int { return strings.Compare(a.ID, b.ID) })
	if blocking, found := records.Blocking(); found {
		o.Level, o.Text = state.LevelBlocked, blocking.ID+" "+string(blocking.Kind)+" "+blocking.Title+" "+blocking.Msg
		o.Dialog = &api.Dialog{Kind: api.BlockKind(blocking.Kind), Detail: cmp.Or(blocking.Msg, blocking.Title)}
		startingUp := !hasRoot || strings.HasPrefix(blocking.ID, "startup/")
		if blocking.Kind == "" || startingUp && blocking.Kind != progstatus.Auth {
			o.Dialog.Kind = api.Wall
		}
	}
	return o
}

// InOption reads a value of @agent_state.
func InOption(value tmux.AgentState) state.Observation {
	o := state.Observation{Source: state.FromOption, Kind: state.Leveled, Level: state.LevelCleared}
	if word, err := api.ParseReport(string(value)); err == nil {
		o.Level = state.Level(word)
	}
	if o.Level == state.LevelBlocked {
		o.Dialog = &api.Dialog{Kind: api.Wall}
	}
	return o
}
