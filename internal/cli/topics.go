package cli

import "github.com/spf13/cobra"

// helpTopics are the pages of `baton help` that are no command. Indented lines are shown as they are in every format.
func helpTopics() []*cobra.Command {
	return []*cobra.Command{
		{Use: "states", Short: "What an agent can be doing, and how a wait ends", Long: statesHelp},
		{Use: "targets", Short: "The ways to name an agent", Long: targetsHelp},
		{Use: "exit-codes", Short: "What each exit code means", Long: exitCodesHelp},
		{Use: "environment", Short: "The variables that baton reads", Long: environmentHelp},
		{Use: "configuration", Short: "The settings in config.toml", Long: configurationHelp, SuggestFor: []string{"settings", "notifications"}},
	}
}

const statesHelp = `An agent is in one of these states:

    starting  spawned, and not ready for input
    working   in a turn, or background work will resume it
    blocked   needs someone
    done      finished, and you have not looked at its pane
    idle      finished and seen, interrupted, or never asked anything
    error     the turn failed, as on an API error or a usage limit
    exited    its process or its pane is gone
    unknown   nothing reports for the pane

A blocked agent has a kind of block:

    permission  asks to run a tool
    question    asks a question in a dialog
    plan        asks to have a plan approved
    auth        a person must log in
    wall        a start-up screen, or any other dialog
    followup    its reply ends with a question; no dialog is open

A wait ends on done, idle, followup, blocked, interrupted, error or exited, and
on background once only background shells have run for two minutes. A wait on
a message also ends on rejected, if the agent's own hooks turn it down. --until
picks among these, and also takes working, message and turn-end.

In --until and --if, done and idle each match both. Flags also accept running
and active for working; needs-input, waiting and awaiting-input for blocked;
and gone for exited.`

const targetsHelp = `A target is any of these:

    reviewer      an agent's name
    %5            a pane
    @3            a window, by its id
    :3  :build    a window of your own session, by index or name
    work:3        a window of the session "work"
    work:3.1      a pane of that window
    self          the agent that runs the command
    TARGET@HOST   any of these on another machine, over ssh
    m-k3v7q2xw5d  a message, for wait, read and messages

Matching is exact, never by prefix or focus. A window stands for its one agent
pane, or its only pane; otherwise the error lists the candidates.

The tmux server is the one given by -L or -S, else the one you are in, else the
default one.`

const exitCodesHelp = `Every command ends with one of these codes:

    0    done as asked, or an outcome named in --until
    1    failure
    2    wrong usage
    3    refused: nothing was sent
    4    input went out, but was not confirmed: look before sending again
    5    something needs an answer: blocked, followup, parked or message
    6    the turn failed or was interrupted, or the message was rejected
    7    the agent exited
    124  still going: timeout or background; the hint resumes the wait

The cause and a hint go to stderr. With --json, a failure also prints an object
with error.code, error.message and error.hint on stdout.`

const environmentHelp = `baton needs no variable of its own. It reads these:

    TMUX, TMUX_PANE    the tmux server and the pane that you are in
    TMUX_TMPDIR        where tmux keeps its sockets (/tmp)
    XDG_CONFIG_HOME    holds baton/config.toml (~/.config)
    XDG_STATE_HOME     holds baton/, with the journals (~/.local/state)
    NO_COLOR           any value turns colour off
    CLAUDE_CONFIG_DIR  where Claude Code keeps its files (~/.claude)
    CODEX_HOME         where Codex keeps its files (~/.codex)

A tmux server's daemon keeps to the XDG folders of the command that first
started it. A spawned agent gets the environment of the spawn command.`

const configurationHelp = `Settings are in ~/.config/baton/config.toml. The file is optional, and a change
needs no restart. If it is broken, none of it applies, and ls, spawn and top
say why.

    # How long background shells may keep a turn from counting as
    # finished. It applies to agents that start after the change.
    background_after = "2m"

    # The machines that --all-hosts covers, and the only ones that the
    # MCP tools reach. Default: none.
    hosts = ["build-box"]

    [notify]
    # A shell line, which gets one JSON object on stdin. Default: none.
    command = 'notify-send -- baton "$(jq -r .summary)"'
    # When it runs. There are also followup, interrupted and exited.
    on = ["blocked", "done", "error", "background"]
    # When it is killed.
    timeout = "10s"`
