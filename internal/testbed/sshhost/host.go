package sshhost

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"baton/internal/proc"
	"baton/internal/sandbox"
	"baton/internal/tmux"
)

// Host is a sandbox behind an sshd. Each connection gets its own, as from inetd, so it can be cut or frozen.
type Host struct {
	Name string
	// Profile is a shell script that runs before each command, as a start-up file does.
	Profile string

	sshd, config string
	listener     *net.TCPListener
	serving      sync.WaitGroup

	mu       sync.Mutex
	sessions map[*net.TCPConn]*os.Process
	accepted int
	down     bool
	frozen   []proc.ID
}

// Add makes a sandbox reachable under a name, with its host key known.
func (n *Network) Add(name string, box *sandbox.Sandbox) (*Host, error) {
	base := filepath.Join(n.dir, name)
	h := &Host{Name: name, Profile: base + ".profile", config: base + ".sshd", sessions: map[*net.TCPConn]*os.Process{}}
	var err error
	if h.sshd, err = findDaemon(); err != nil {
		return nil, err
	}
	if err := newKey(base + ".key"); err != nil {
		return nil, err
	}
	public, err := os.ReadFile(base + ".key.pub")
	if err != nil {
		return nil, err
	}
	if h.listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
		return nil, err
	}
	n.hosts = append(n.hosts, h)
	h.serving.Go(h.accept)
	client := fmt.Sprintf("Host %[1]s\n\tHostName 127.0.0.1\n\tPort %[2]d\n\tHostKeyAlias %[1]s\n\tProxyCommand none\n", name, h.listener.Addr().(*net.TCPAddr).Port)
	login := fmt.Sprintf("cd && exec env -i %s /bin/sh -c '. \"$0\"; eval \"$1\"' %s \"$SSH_ORIGINAL_COMMAND\"\n", tmux.ShellLine(box.Env...), h.Profile)
	// Passwords are off, so that no account of the real machine is ever asked for one.
	server := fmt.Sprintf(`HostKey %[1]s.key
AuthorizedKeysFile %[2]s.pub
AuthenticationMethods publickey
StrictModes no
UsePAM no
PermitUserRC no
AllowTcpForwarding no
SetEnv HOME=%[3]s ZDOTDIR=%[3]s XDG_CONFIG_HOME=%[3]s/.config
ForceCommand exec /bin/sh %[1]s.login
Banner %[1]s.banner
`, base, n.Key, box.Home)
	known, _ := os.ReadFile(n.KnownHosts) // the first host makes it
	for path, content := range map[string]string{
		base + ".host": client, base + ".login": login, h.config: server, h.Profile: "",
		base + ".banner": "Authorised use only.\n", n.KnownHosts: string(known) + name + " " + string(public),
	} {
		err = errors.Join(err, os.WriteFile(path, []byte(content), 0o600))
	}
	return h, err
}

// HideBehind makes ssh reach the host through another, which forwards to that one port.
func (h *Host) HideBehind(jump *Host) error {
	replace := func(path, old, replacement string) error {
		text, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o600))
	}
	return errors.Join(
		replace(strings.TrimSuffix(h.config, ".sshd")+".host", "ProxyCommand none", "ProxyJump "+jump.Name),
		replace(jump.config, "AllowTcpForwarding no", "AllowTcpForwarding local\nPermitOpen "+h.listener.Addr().String()),
	)
}

func findDaemon() (string, error) {
	path, err := exec.LookPath("sshd")
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/sshd")
	}
	if err != nil {
		return "", fmt.Errorf("%w: `make sshd` installs it", err)
	}
	// As root, Debian's sshd needs this empty directory, which only its service makes.
	if os.Getuid() == 0 {
		_ = os.Mkdir("/run/sshd", 0o755)
	}
	return path, nil
}

func (h *Host) accept() {
	for {
		conn, err := h.listener.AcceptTCP()
		if err != nil {
			return
		}
		sshd := exec.Command(h.sshd, "-i", "-f", h.config, "-E", h.config+".log")
		sshd.Env = []string{}
		if !h.start(sshd, conn) {
			_ = conn.Close()
			continue
		}
		h.serving.Go(func() {
			_ = sshd.Wait() // it fails whenever it is cut
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.sessions, conn)
			_ = conn.Close()
		})
	}
}

func (h *Host) start(sshd *exec.Cmd, conn *net.TCPConn) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	socket, err := conn.File()
	if err != nil {
		return false
	}
	defer func() { _ = socket.Close() }()
	if sshd.Stdin, sshd.Stdout = socket, socket; h.down || sshd.Start() != nil {
		return false
	}
	h.sessions[conn] = sshd.Process
	h.accepted++
	return true
}

// Connections counts those that are open, and all that there have been.
func (h *Host) Connections() (open, ever int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.sessions), h.accepted
}

// Cut breaks the open connections.
func (h *Host) Cut() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for conn := range h.sessions {
		_, _ = conn.CloseWrite(), conn.CloseRead() // it may have ended meanwhile
	}
	for _, id := range h.frozen {
		if _, there := id.Find(); there {
			_ = syscall.Kill(id.PID, syscall.SIGCONT)
		}
	}
	h.frozen = nil
}

// SetDown cuts the connections and turns new ones away, or lets them in again.
func (h *Host) SetDown(down bool) {
	h.mu.Lock()
	h.down = down
	h.mu.Unlock()
	if down {
		h.Cut()
	}
}

// Freeze makes the open connections swallow all that is sent and say nothing, until Cut.
func (h *Host) Freeze() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, sshd := range h.sessions {
		for _, p := range proc.Tree(sshd.Pid) {
			if p.Name == "sshd" || p.Name == "sshd-session" {
				h.frozen = append(h.frozen, p.ID)
				_ = syscall.Kill(p.PID, syscall.SIGSTOP)
			}
		}
	}
}

func (h *Host) close() {
	_ = h.listener.Close()
	var served []proc.ID
	h.mu.Lock()
	for _, sshd := range h.sessions {
		for _, p := range proc.Tree(sshd.Pid) {
			served = append(served, p.ID)
		}
	}
	h.mu.Unlock()
	h.SetDown(true)
	h.serving.Wait()
	// A bridge that outlived its sshd could start the sandbox's daemon again.
	for _, id := range served {
		if _, there := id.Find(); there {
			_ = syscall.Kill(id.PID, syscall.SIGKILL)
		}
	}
}
