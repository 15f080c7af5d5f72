// Command screenshot draws the real dashboard, watching scripted agents, as an SVG picture.
//
//	screenshot BATON FILE [WIDTH HEIGHT]
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"

	"baton/internal/sandbox"
)

// scene sets the agents to work, and prints the dashboard's screen.
//
//go:embed scene.sh
var scene string

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	if len(args) == 2 {
		args = append(args, "120", "20")
	}
	if len(args) != 4 {
		return errors.New("usage: screenshot BATON FILE [WIDTH HEIGHT]")
	}
	width, err := strconv.Atoi(args[2])
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	box, err := sandbox.New(args[0], "tmux")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	command := box.Command(ctx, "/bin/sh", "-ec", scene, "scene", args[2], args[3])
	command.Stderr = os.Stderr
	screen, err := command.Output()
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], []byte(picture(strings.TrimSuffix(string(screen), "\n"), width)), 0o644)
}
