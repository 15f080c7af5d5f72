// Package site says where the daemon of a tmux server keeps its files.
package site

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"baton/internal/api"
	"baton/internal/tmux"
)

// Site is the home of one daemon.
type Site struct {
	Tmux tmux.Server
	// Runtime holds the socket, the lock and the spool. It follows from the tmux socket
	// alone, because hooks and MCP servers often run with little of the user's environment.
	Runtime string
}

// For returns the site of a tmux server's daemon.
func For(server tmux.Server) Site {
	s := Site{Tmux: server, Runtime: filepath.Join(filepath.Dir(server.Socket), ".baton-"+filepath.Base(server.Socket))}
	const longestSocketPath = 103
	if len(s.Socket()) > longestSocketPath {
		s.Runtime = "/tmp/baton-" + strconv.Itoa(os.Getuid()) + "-" + s.key()
	}
	return s
}

func (s Site) key() string {
	sum := sha256.Sum256([]byte(s.Tmux.Socket))
	return hex.EncodeToString(sum[:6])
}

// Socket is where the daemon listens.
func (s Site) Socket() string { return filepath.Join(s.Runtime, "socket") }

// Lock is held for as long as a daemon runs.
func (s Site) Lock() string { return filepath.Join(s.Runtime, "lock") }

// Spool holds the reports that could not be handed to the daemon.
func (s Site) Spool() string { return filepath.Join(s.Runtime, "spool") }

// Log holds what the daemon prints, which is only faults.
func (s Site) Log() string { return filepath.Join(s.Runtime, "log") }

// Prepare creates the runtime directory, and makes sure that it is this user's alone.
func (s Site) Prepare() error {
	if err := os.MkdirAll(s.Spool(), 0o700); err != nil {
		return err
	}
	return s.Check()
}

// Check makes sure that the runtime directory is this user's alone.
func (s Site) Check() error {
	info, err := os.Lstat(s.Runtime)
	if err != nil {
		return err
	}
	if owner, known := info.Sys().(*syscall.Stat_t); !info.IsDir() || info.Mode().Perm()&0o077 != 0 || known && int(owner.Uid) != os.Getuid() {
		return api.Errorf(api.CodeDenied, "%s is not a directory that only you can enter", s.Runtime).Hintf("remove it, and run the command again")
	}
	return nil
}

// Homes are the user's directories that a daemon uses.
type Homes struct {
	State  string `json:"state"`
	Config string `json:"config"`
}

// UserHomes follows the XDG conventions.
func UserHomes(getenv func(string) string) Homes {
	base := func(variable, fallback string) string {
		if dir := getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, "baton")
		}
		return filepath.Join(getenv("HOME"), fallback, "baton")
	}
	return Homes{State: base("XDG_STATE_HOME", ".local/state"), Config: base("XDG_CONFIG_HOME", ".config")}
}

// Settle returns the homes that this site's first daemon used, while they exist, so that
// the journal stays the same whichever environment the next daemon is started from.
func (s Site) Settle(proposed Homes) (Homes, error) {
	stateLink, configLink := filepath.Join(s.Runtime, "state"), filepath.Join(s.Runtime, "config")
	if _, err := os.Stat(stateLink); err != nil {
		if !filepath.IsAbs(proposed.State) {
			return Homes{}, fmt.Errorf("HOME is not set, so there is no place for the journal")
		}
		if err := os.MkdirAll(proposed.State, 0o700); err != nil {
			return Homes{}, err
		}
		for link, target := range map[string]string{stateLink: proposed.State, configLink: proposed.Config} {
			_ = os.Remove(link) // it dangles, or is not there
			if err := os.Symlink(target, link); err != nil {
				return Homes{}, err
			}
		}
	}
	state, err := os.Readlink(stateLink)
	config, _ := os.Readlink(configLink)
	return Homes{State: state, Config: config}, err
}

// Journal is the path of this site's journal.
func (s Site) Journal(homes Homes) string {
	return filepath.Join(homes.State, filepath.Base(s.Tmux.Socket)+"-"+s.key(), "journal.db")
}

// OwnBuild identifies the running binary.
func OwnBuild() (api.Build, error) {
	path, err := os.Executable()
	if err != nil {
		return api.Build{}, err
	}
	return BuildAt(path)
}

// BuildAt identifies the binary that is at a path now.
func BuildAt(path string) (api.Build, error) {
	info, err := os.Stat(path)
	if err != nil {
		return api.Build{}, err
	}
	return api.Build{Path: path, Time: info.ModTime().UnixNano()}, nil
}
