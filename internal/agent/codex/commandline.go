package codex

import (
	"slices"

	"baton/internal/agent"
)

// StartsWithPrompt goes by the words that belong to no flag, after those that pick a thread.
func (Adapter) StartsWithPrompt(argv []string) bool {
	flags := agent.Flags{
		One: []string{
			"-c", "--config", "--enable", "--disable", "--remote", "--remote-auth-token-env", "--env", "-m", "--model", "--local-provider",
			"-p", "--profile", "-s", "--sandbox", "-C", "--cd", "--add-dir", "-a", "--ask-for-approval",
		},
		Many: []string{"-i", "--image"},
	}
	arguments, _ := agent.Arguments(argv, "codex")
	operands := flags.Operands(arguments)
	skipped := 0
	switch {
	case len(operands) == 0, operands[0] == "agents":
		return false
	case (operands[0] == "resume" || operands[0] == "fork") && slices.Contains(arguments, "--last"):
		skipped = 1
	case operands[0] == "resume" || operands[0] == "fork":
		skipped = 2
	}
	return len(operands) > skipped && operands[skipped] != ""
}
