package api

import (
	"slices"
	"strings"
)

// In a result, whatever is on another host is named as a target would be: w@HOST, %5@HOST, m-…@HOST.

// Reach says which machines a request covers. The zero value is this one alone.
type Reach struct {
	// Hosts are covered in place of this machine.
	Hosts []string `json:"hosts,omitempty"`
	// AllHosts adds this machine and the hosts in config.toml.
	AllHosts bool `json:"allHosts,omitempty"`
}

// HostFailure says why a host cannot be reached.
type HostFailure struct {
	Host  string `json:"host"`
	Error *Error `json:"error"`
}

// Login is what ssh needs of the caller's environment. The daemon's own may be days old.
type Login struct {
	Path        string `json:"path,omitempty"`
	AgentSocket string `json:"agentSocket,omitempty"`
}

// Origin is a caller on another machine, as its own daemon knows it.
type Origin struct {
	Host string `json:"host"`
	// Name is the calling agent, if an agent calls. Hops and Depth carry its chains of messages and spawns on.
	Name  string `json:"name,omitempty"`
	Hops  int    `json:"hops,omitempty"`
	Depth int    `json:"depth,omitempty"`
}

// ReleaseRequest tells a held message that an agent on another machine has finished.
type ReleaseRequest struct {
	ID MessageID `json:"id"`
	// Awaited is the agent as the message's After named it.
	Awaited string `json:"awaited"`
	Result  Result `json:"result"`
}

// OnHost is a name as a target for a caller that reaches it through host. It undoes SplitHost.
func OnHost[Name ~string](name Name, host string) Name {
	if name == "" || host == "" || HasHost(string(name)) {
		return name
	}
	return name + "@" + Name(host)
}

// HasHost reports whether a target or a cursor names a host.
func HasHost(text string) bool {
	target, _ := SplitHost(text)
	return target != text
}

// CheckHost accepts a destination that neither ssh nor a shell in its config can take for anything else.
func CheckHost(host string) error {
	const longest, letters = 255, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:"
	parts := strings.Split(host, "@")
	odd := func(part string) bool { return part == "" || part[0] == '-' || strings.Trim(part, letters) != "" }
	if len(host) > longest || len(parts) > 2 || slices.ContainsFunc(parts, odd) {
		return Errorf(CodeUsage, "%.300q is not a host", host).Hintf("use HOST or USER@HOST as you would with ssh; ports and other options go in ~/.ssh/config")
	}
	return nil
}

// Target points at the one target of a request that has just one, and is nil for any other.
func (r *Request) Target() *string {
	switch {
	case r.Send != nil:
		return &r.Send.Target
	case r.Read != nil:
		return &r.Read.Target
	case r.Rename != nil:
		return &r.Rename.Target
	case r.Reply != nil:
		return (*string)(&r.Reply.ID)
	}
	for _, plain := range []*TargetRequest{r.Show, r.Messages, r.Cancel, r.Interrupt} {
		if plain != nil {
			return &plain.Target
		}
	}
	return nil
}

// NamesHost reports whether a request involves another machine.
func (r *Request) NamesHost() bool {
	switch {
	case r.Spawn != nil:
		return r.Spawn.Host != ""
	case r.Wait != nil:
		return HasHost(string(r.Wait.Since)) || slices.ContainsFunc(r.Wait.Targets, HasHost)
	case r.List != nil:
		return r.List.AllHosts || len(r.List.Hosts) > 0
	case r.Events != nil:
		return r.Events.AllHosts || len(r.Events.Hosts) > 0 || HasHost(string(r.Events.Since)) || slices.ContainsFunc(r.Events.Targets, HasHost)
	case r.Kill != nil:
		return slices.ContainsFunc(r.Kill.Targets, HasHost)
	case r.Send != nil && slices.ContainsFunc(r.Send.After, HasHost):
		return true
	}
	target := r.Target()
	return target != nil && HasHost(*target)
}

// Answers reports whether the response has the field that belongs to the request.
func (r *Response) Answers(q *Request) bool {
	switch {
	case q.Spawn != nil, q.Interrupt != nil, q.Rename != nil:
		return r.Agent != nil
	case q.List != nil, q.Kill != nil:
		return r.List != nil
	case q.Send != nil, q.Cancel != nil, q.Reply != nil:
		return r.Send != nil
	}
	return (q.Wait == nil) == (r.Wait == nil) && (q.Read == nil) == (r.Read == nil) && (q.Show == nil) == (r.Show == nil) &&
		(q.Events == nil) == (r.Events == nil) && (q.Messages == nil) == (r.Messages == nil)
}
