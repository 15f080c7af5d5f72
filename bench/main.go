// Command bench times whole baton processes. Its unit, T, is one `tmux display-message`
// process against the same server, timed between the samples of each row.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"
)

// bench is one run of the benchmark.
type bench struct {
	baton string
	// agents is the folder in which the real agents are installed.
	agents string
	rounds int
}

type section struct {
	name string
	run  func(*bench)
}

func sections() []section {
	return []section{
		{"handoff", (*bench).handOff},
		{"mcp", (*bench).mcp},
		{"recipe", (*bench).recipe},
		{"real", (*bench).realAgents},
		{"scale", (*bench).scale},
		{"rest", (*bench).atRest},
		{"sizes", (*bench).sizes},
		{"journal", (*bench).journals},
		{"flood", (*bench).flood},
		{"remote", (*bench).remote},
	}
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == hookerCommand {
		runHooks(os.Args[2])
		return
	}
	b := &bench{}
	flag.StringVar(&b.baton, "baton", "bin/baton", "the binary to time")
	flag.StringVar(&b.agents, "agents", "", "the folder in which `make agents` installed the real agents")
	flag.IntVar(&b.rounds, "rounds", 200, "samples per row")
	flag.Parse()
	fmt.Printf("%s/%s, %d cores\n%-58s %10s %8s %9s %8s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), "", "time", "T", "ratio", "goal")
	for _, s := range sections() {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), s.name) {
			fmt.Printf("\n[%s]\n", s.name)
			s.run(b)
		}
	}
}

// must ends the run on an error. It panics, so that sandboxes are closed on the way out.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// samples are the times of one operation, and of the unit beside it.
type samples struct{ times, units []time.Duration }

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)-1)*p/100]
}

func (s samples) median() time.Duration { return percentile(s.times, 50) }

// row prints the median in units of T. A goal of zero is none.
func (s samples) row(name string, goal float64) { s.rowAt(name, 50, goal) }

func (s samples) rowAt(name string, p int, goal float64) {
	printRatio(name, percentile(s.times, p), percentile(s.units, 50), "T", goal)
}

// printRatio prints a time as a multiple of another.
func printRatio(name string, measured, unit time.Duration, symbol string, goal float64) {
	ratio := float64(measured) / float64(unit)
	fmt.Printf("%-58s %7.2f ms %5.2f ms %7.2f %s %s\n", name, measured.Seconds()*1000, unit.Seconds()*1000, ratio, symbol, verdict(ratio, goal, symbol))
}

// printAmount prints what is no time.
func printAmount(name string, amount, goal float64, symbol string) {
	fmt.Printf("%-78s %7.2f %s %s\n", name, amount, symbol, verdict(amount, goal, symbol))
}

func verdict(value, goal float64, symbol string) string {
	switch {
	case goal == 0:
		return ""
	case value <= goal:
		return fmt.Sprintf("%6g %s  met", goal, symbol)
	}
	return fmt.Sprintf("%6g %s  MISSED", goal, symbol)
}
