package remote

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"baton/internal/api"
	"baton/internal/delivery"
)

// farCommand is all that the host's shell ever sees, and reads the same in sh, csh and fish.
// It adds the usual places of baton and the agents, which a non-interactive PATH often lacks.
const farCommand = `sh -c 'PATH=$PATH:$HOME/.local/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin; export PATH; exec baton ` + BridgeCommand + `'`

// sshCommand leaves who and how to the user's config. It overrides only what would prompt,
// disturb the stream, tie the user's own sessions to this one, or lend the host the user's keys.
func sshCommand(ctx context.Context, host string, login api.Login) (*exec.Cmd, error) {
	path := cmp.Or(login.Path, os.Getenv("PATH"))
	for _, dir := range filepath.SplitList(path) {
		program, err := exec.LookPath(filepath.Join(dir, "ssh"))
		if err != nil || !filepath.IsAbs(dir) {
			continue
		}
		command := exec.CommandContext(ctx, program, "-T", "-a", "-x",
			"-o", "BatchMode=yes", "-o", "ConnectTimeout=10", "-o", "ServerAliveInterval=5", "-o", "ServerAliveCountMax=3",
			"-o", "ClearAllForwardings=yes", "-o", "ControlMaster=no", "-o", "RemoteCommand=none",
			"--", host, farCommand)
		command.Env, command.WaitDelay = append(os.Environ(), "PATH="+path), time.Second
		if login.AgentSocket != "" {
			command.Env = append(command.Env, "SSH_AUTH_SOCK="+login.AgentSocket)
		}
		return command, nil
	}
	return nil, unreachable(host, "ssh is not on PATH").Hintf("install the OpenSSH client, such as with `apt install openssh-client`")
}

func unreachable(host, cause string) *api.Error {
	return api.Errorf(api.CodeUnreachable, "%s is unreachable: %s", host, cause)
}

// tail keeps the end of what ssh says.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const kept = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

// fault is why there is no link.
type fault struct {
	err *api.Error
	// lasting is set if a person has to act, so that trying again soon is of no use.
	lasting bool
}

// diagnose explains an ssh that ended before the greeting.
func diagnose(host string, code int, said string) fault {
	const sshFailed, notFound = 255, 127
	lines := strings.Split(strings.TrimSpace(said), "\n")
	last := delivery.Preview(lines[len(lines)-1])
	lasting := func(cause, hint string) fault {
		return fault{err: unreachable(host, cause).Hintf("%s", strings.ReplaceAll(hint, "HOST", host)), lasting: true}
	}
	switch {
	case code == notFound:
		return lasting("baton is not installed there, or not on the PATH that ssh gives a command",
			"install it there as ~/.local/bin/baton or /usr/local/bin/baton, or link it to one of these")
	case strings.Contains(said, `unknown command "`+BridgeCommand):
		return lasting("its baton is too old to be reached over ssh", sameVersion)
	case code != sshFailed && code >= 0:
		return lasting("baton did not start there: "+cmp.Or(last, "the login shell exited"), "`ssh HOST baton version` should print a version: look at the shell's start-up files there")
	case strings.Contains(said, "HOST IDENTIFICATION HAS CHANGED"):
		return lasting("its host key has changed", "tell your user: a person must find out why before trusting it; `ssh HOST` shows the details")
	case strings.Contains(said, "Host key verification failed"):
		return lasting("its host key is not known", "a person must run `ssh HOST` once, check the fingerprint and accept it")
	case strings.Contains(last, "Permission denied"), strings.Contains(said, "Too many authentication failures"):
		return lasting("no key was accepted, and baton never answers a password prompt", "a person must run `ssh-copy-id HOST`, or unlock the key with `ssh-add`")
	case strings.Contains(said, "Could not resolve hostname"):
		return lasting("its name is not known", "check the spelling, or give it a Host entry in ~/.ssh/config")
	}
	return fault{err: unreachable(host, cmp.Or(last, "ssh got no answer")).Hintf("check it with `ssh %s true`; its agents carry on meanwhile", host)}
}
