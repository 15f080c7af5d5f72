package main

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

func writeShare(root *cobra.Command, dir string) error {
	write := func(name string, generate func(io.Writer) error) error {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(generate(file), file.Close())
	}
	err := errors.Join(
		write("bash-completion/completions/baton", func(out io.Writer) error { return root.GenBashCompletionV2(out, true) }),
		write("zsh/site-functions/_baton", root.GenZshCompletion),
		write("fish/vendor_completions.d/baton.fish", func(out io.Writer) error { return root.GenFishCompletion(out, true) }),
	)
	for _, command := range manPages(root) {
		err = errors.Join(err, write("man/man1/"+strings.ReplaceAll(command.CommandPath(), " ", "-")+".1.gz", func(out io.Writer) error {
			packed := gzip.NewWriter(out)
			return errors.Join(doc.GenMan(command, &doc.GenManHeader{Section: "1", Source: "baton", Manual: "baton manual"}, packed), packed.Close())
		}))
	}
	return err
}

// manPages lists the commands and topics, made fit for Cobra's generator.
func manPages(command *cobra.Command) []*cobra.Command {
	if command.Hidden {
		return nil
	}
	// It lists only what runs under SEE ALSO.
	if command.IsAdditionalHelpTopicCommand() {
		command.Run, command.DisableFlagsInUseLine = func(*cobra.Command, []string) {}, true
	}
	command.DisableAutoGenTag = true
	pages := []*cobra.Command{command}
	for _, child := range command.Commands() {
		pages = append(pages, manPages(child)...)
	}
	return pages
}
