package claude

import "baton/internal/agent"

// StartsWithPrompt goes by the first word that belongs to no flag.
func (Adapter) StartsWithPrompt(argv []string) bool {
	flags := agent.Flags{
		One: []string{
			"--agent", "--agents", "--append-system-prompt", "--append-system-prompt-file", "--autocompact", "--cloud", "-d", "--debug", "--debug-file",
			"--effort", "--environment", "--fallback-model", "--from-pr", "--model", "-n", "--name", "--permission-mode", "--permission-prompts",
			"--plugin-dir", "--plugin-url", "--prompt-suggestions", "--remote-control", "--remote-control-session-name-prefix", "-r", "--resume",
			"--session-id", "--setting-sources", "--settings", "--system-prompt", "--system-prompt-file", "--system-prompt-snapshot",
			"--teammate-mode", "--teleport", "-w", "--worktree",
		},
		Many: []string{
			"--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--channels", "--disallowedTools", "--disallowed-tools", "--file", "--mcp-config", "--tools",
		},
	}
	arguments, _ := agent.Arguments(argv, "claude")
	operands := flags.Operands(arguments)
	return len(operands) > 0 && operands[0] != "" && operands[0] != "attach"
}
