package cli

import (
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"baton/internal/api"
	"baton/internal/delivery"
)

// readAtMost reads stdin up to one byte past a limit, so that an endless one ends too.
func (a *app) readAtMost(limit int) (string, error) {
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(a.In, int64(limit)+1)); err != nil {
		return "", api.Errorf(api.CodeUsage, "stdin cannot be read: %v", err).Hintf("pipe the text in, or give it as an argument")
	}
	return text.String(), nil
}

// messageText is the words of a command line, or stdin for "-".
func (a *app) messageText(words []string) (text string, err error) {
	if text = strings.Join(words, " "); text == "-" {
		if text, err = a.readAtMost(api.MaxMessageBytes); err != nil {
			return "", err
		}
	}
	return text, delivery.CheckText(text)
}

// duration is a flag's value that stays nil unless given.
type duration struct{ value *time.Duration }

func (d *duration) Type() string { return "time" }

func (d *duration) String() string {
	if d.value == nil {
		return ""
	}
	return d.value.String()
}

func (d *duration) Set(text string) error {
	value, err := api.ParseDuration(text)
	d.value = &value
	return err
}

// alias adds a hidden second name for a flag.
func alias(command *cobra.Command, name, other string) {
	flag := *command.Flags().Lookup(name)
	flag.Name, flag.Shorthand, flag.Hidden = other, "", true
	command.Flags().AddFlag(&flag)
}

// waitFlags are the flags of every command that waits.
type waitFlags struct {
	until   []string
	timeout duration
}

func (f *waitFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.until, "until", nil, "end only on these `outcomes`, separated by commas; an exit always ends it")
	command.Flags().Var(&f.timeout, "timeout", "stop waiting after this long, such as 90s or 10m; the agent goes on")
	alias(command, "until", "status")
}
