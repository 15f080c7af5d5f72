package remote

import (
	"maps"
	"slices"
	"strings"

	"baton/internal/api"
)

// here stands for this machine wherever hosts are listed.
const here = ""

// positions is a cursor taken apart: each machine's own cursor, by host.
// Put together it reads CURSOR,CURSOR@HOST,… and so needs no quoting in a shell.
type positions map[string]api.Cursor

func parseCursor(cursor api.Cursor) (positions, error) {
	at := positions{}
	if cursor == "" {
		return at, nil
	}
	for part := range strings.SplitSeq(strings.TrimSpace(string(cursor)), ",") {
		own, host, hosted := strings.Cut(part, "@")
		if own == "" || own != strings.TrimSpace(own) || at[host] != "" || hosted && api.CheckHost(host) != nil {
			return nil, api.Errorf(api.CodeBadCursor, "%.200q is not a cursor", cursor).Hintf("take a new one with `baton events --all-hosts`, then check `baton ls --all-hosts` for what you missed")
		}
		at[host] = api.Cursor(own)
	}
	return at, nil
}

func (at positions) hosts() []string { return slices.Sorted(maps.Keys(at)) }

func (at positions) cursor() api.Cursor {
	parts := make([]api.Cursor, 0, len(at))
	for _, host := range at.hosts() {
		if at[host] != "" {
			parts = append(parts, api.OnHost(at[host], host))
		}
	}
	return api.Cursor(api.Join(parts, ","))
}
