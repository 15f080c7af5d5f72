// Package skill holds the page that teaches an agent to use baton.
package skill

import _ "embed" // for SKILL.md

//go:embed SKILL.md
var markdown string

// Markdown is the text of SKILL.md.
func Markdown() string { return markdown }
