//go:build !agents

package e2e

func rigs() []rig {
	byCommand := scripted("-report", "command")
	byCommand.kind = "reporting"
	return []rig{scripted(), byCommand}
}
