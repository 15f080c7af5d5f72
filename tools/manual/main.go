// Command manual writes what is generated from baton's own help.
//
//	manual reference FILE   the command reference, in Markdown
//	manual share FOLDER     man pages and completion scripts, laid out as in /usr/share
package main

import (
	"fmt"
	"os"

	"baton/internal/cli"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "reference":
		err = os.WriteFile(args[1], []byte(reference(cli.Commands())), 0o644)
	case len(args) == 2 && args[0] == "share":
		err = writeShare(cli.Commands(), args[1])
	default:
		err = fmt.Errorf("usage: manual reference FILE | share FOLDER")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
