//go:build !agents

package e2e

const slowness = 1

func rigs() []rig {
	byCommand := scripted("-report", "command")
	byCommand.kind = "reporting"
	return []rig{scripted(), byCommand}
}
