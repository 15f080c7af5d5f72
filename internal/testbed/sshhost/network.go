// Package sshhost makes sandboxes reachable from another through a real ssh and sshd on loopback.
//
// Both programs find a user's files through the password database, whatever HOME is. So ssh is
// wrapped to read one throwaway config, and sshd reads no key or start-up file of the real user.
package sshhost

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"baton/internal/sandbox"
	"baton/internal/tmux"
)

// Network is the hosts that one sandbox can reach.
type Network struct {
	dir string
	// Key is the private key that every host accepts, and Config and KnownHosts are ssh's files.
	Key, Config, KnownHosts string
	hosts                   []*Host
}

// New puts an ssh on the sandbox's PATH that knows no host yet.
func New(from *sandbox.Sandbox) (*Network, error) {
	dir := filepath.Join(from.Root, "ssh")
	n := &Network{dir: dir, Key: dir + "/key", Config: dir + "/config", KnownHosts: dir + "/known_hosts"}
	ssh, err := exec.LookPath("ssh")
	if err = errors.Join(err, os.Mkdir(dir, 0o700)); err != nil {
		return nil, err
	}
	// A name that is not added leads nowhere, not even to a look-up.
	config := fmt.Sprintf(`Include %s/*.host
Host *
	ProxyCommand false
	IdentityFile %s
	IdentitiesOnly yes
	UserKnownHostsFile %s
	GlobalKnownHostsFile /dev/null
	UpdateHostKeys no
	KexAlgorithms curve25519-sha256
`, dir, n.Key, n.KnownHosts)
	wrapper := filepath.Join(from.Bin, "ssh")
	return n, errors.Join(
		newKey(n.Key), os.WriteFile(n.Config, []byte(config), 0o600), os.Remove(wrapper),
		os.WriteFile(wrapper, []byte("#!/bin/sh\nexec "+tmux.ShellLine(ssh, "-F", n.Config)+` "$@"`+"\n"), 0o700),
	)
}

func newKey(path string) error {
	if out, err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "throwaway", "-f", path).CombinedOutput(); err != nil {
		return fmt.Errorf("ssh-keygen: %w: %s", err, out)
	}
	return nil
}

// Close ends every connection. The sandboxes stay their owners'.
func (n *Network) Close() {
	for _, h := range n.hosts {
		h.close()
	}
}
