package hub

import (
	"baton/internal/agent"
	"baton/internal/agent/known"
	"baton/internal/api"
	"baton/internal/delivery"
	"baton/internal/proc"
	"baton/internal/state"
	"baton/internal/tmux"
)

// versionFor finds the version of the known agent that a pane's process is, unless that is known already.
func (h *Hub) versionFor(pane tmux.PaneID, process proc.Process, kind api.Kind) agent.Version {
	adapter, _ := known.ByKind(kind)
	needed := adapter.Traits().Versions.Oldest != ""
	h.read(func() {
		if a := h.byPane[pane]; a != nil && a.live() && a.Version != "" && (!a.Bound || a.Process == process.ID) {
			needed = false
		}
	})
	if !needed {
		return ""
	}
	pid := process.PID
	program := agent.ProgramOf(proc.Executable(pid), proc.Args(pid), proc.Cwd(pid))
	if adapter.Role([]string{program}) == agent.Stranger {
		return "" // it runs under the agent's name, and the file is another program's, such as an interpreter
	}
	return agent.VersionOf(program, proc.Environ(pid))
}

// learnVersion is setVersion for an agent that may have messages in line. The lock must be held.
func (h *Hub) learnVersion(a *occupant, version agent.Version) {
	a.setVersion(version)
	if !a.tooOld() {
		return
	}
	h.watchProcess(a)
	for _, m := range a.ledger.At(delivery.Waiting) {
		h.refuseLocked(m, a.unfollowable())
	}
	h.review(a)
}

// setVersion records a version, and notes one that the adapter is not tested on.
func (r *record) setVersion(version agent.Version) {
	r.Version = version
	if remark := r.adapter().Traits().Versions.Remark(version); remark != "" {
		r.note(remark)
	}
	if r.tooOld() {
		r.State.Phase, r.State.LaunchPrompt = state.Unknown, false
	}
}

// tooOld reports whether the agent is a version whose reports baton would misread, and so does not take.
func (r *record) tooOld() bool { return r.adapter().Traits().Versions.Refuses(r.Version) }

// unfollowable is the error for a message to such an agent, or a wait on it.
func (r *record) unfollowable() error {
	return api.Errorf(api.CodeRefused, "%s is %s, and %s", r.Name, r.Kind, r.adapter().Traits().Versions.Remark(r.Version)).
		Hintf("upgrade it and start it again; `baton read %s` shows its screen", r.Name)
}

// unrecognised is the error for an agent whose box has never been found, in a version that its adapter may not know.
func (v *view) unrecognised() error {
	if !v.familiar() || v.box.State != agent.Hidden || v.State.Turn > 0 || v.Rest.BoxSeen {
		return nil
	}
	remark := v.adapter().Traits().Versions.Remark(v.Version)
	if v.Version == "" {
		remark = "its version is not known"
	}
	if remark == "" {
		return nil
	}
	return api.Errorf(api.CodeRefused, "baton does not recognise the input box of %s: %s", v.Name, remark).
		Hintf("look with `baton read %s`; if that shows its box, use a version that baton is tested on, or upgrade baton", v.Name)
}
