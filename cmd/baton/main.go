// Command baton lets coding agents hand work to each other in tmux.
package main

import (
	"context"
	"os"

	"baton/internal/cli"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], cli.System{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ()}))
}
