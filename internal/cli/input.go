package cli

import (
	"io"
	"slices"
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

// messageText reads the words after a target: TEXT, "-" for stdin, or both.
func (a *app) messageText(command *cobra.Command, words []string) (string, error) {
	fromStdin := len(words) > 0 && words[len(words)-1] == "-"
	if fromStdin {
		words = words[:len(words)-1]
	}
	if len(words) > 1 || slices.Contains(words, "-") {
		return "", api.Errorf(api.CodeUsage, "%s takes one target and one text, and %.80q is a word too many", command.Name(), words[len(words)-1]).
			Hintf("put the whole text in quotes, and a - for stdin after it: `%s`", strings.TrimSuffix(command.UseLine(), " [flags]"))
	}
	if fromStdin {
		piped, err := a.readAtMost(api.MaxMessageBytes)
		if err != nil {
			return "", err
		}
		words = append(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" }), piped)
	}
	text := strings.Join(words, "\n\n")
	return text, delivery.CheckText(text)
}

// looksLikeFlag reports whether an argument starts with a dash and could be a flag, which "- fix this" cannot.
func looksLikeFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return len(arg) > 1 && arg[0] == '-' && !strings.ContainsAny(name, " \n")
}

// protectText keeps a message such as "- fix this" from being read as a flag. It moves the operands behind "--", in their order.
func protectText(root *cobra.Command, args []string) []string {
	dashedText := func(arg string) bool { return len(arg) > 1 && arg[0] == '-' && !looksLikeFlag(arg) }
	if !slices.ContainsFunc(args, dashedText) || slices.Contains(args, "--") {
		return args
	}
	command, rest, err := root.Find(args)
	if err != nil || !slices.Contains([]string{"send", "ask", "reply"}, command.Name()) {
		return args
	}
	var flags, operands []string
	for i := 0; i < len(rest); i++ {
		if !looksLikeFlag(rest[i]) {
			operands = append(operands, rest[i])
			continue
		}
		flags = append(flags, rest[i])
		if takesValue(command, rest[i]) {
			if i++; i == len(rest) {
				return args // so that the parser says what is missing
			}
			flags = append(flags, rest[i])
		}
	}
	return slices.Concat([]string{command.Name()}, flags, []string{"--"}, operands)
}

// takesValue reports whether the argument after a flag is its value.
func takesValue(command *cobra.Command, arg string) bool {
	flag := command.Flag(strings.TrimPrefix(arg, "--"))
	if len(arg) == 2 {
		flag = command.InheritedFlags().ShorthandLookup(arg[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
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
