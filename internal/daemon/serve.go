package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"baton/internal/api"
	"baton/internal/hub"
	"baton/internal/remote"
	"baton/internal/site"
)

// lingerFor is how long a daemon stays without a tmux server, a client, a link to a host or a hand-off to carry.
const lingerFor = time.Second

// daemon is one run of the hub behind the socket.
type daemon struct {
	site    site.Site
	build   api.Build
	started time.Time
	link    *link
	keeper  int
	// hub is nil if it could not be opened, and broken is then what every client is told.
	hub    *hub.Hub
	broken error
	router *remote.Router

	end       context.CancelFunc
	upgrading atomic.Bool
	open      atomic.Int64
	idle      chan struct{}
}

// Serve runs the daemon on the descriptors that the keeper passed. panes names the inherited taps.
func Serve(at site.Site, homes site.Homes, panes []string) error {
	inherited := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(inherited)
	if err = errors.Join(err, inherited.Close()); err != nil {
		return err
	}
	d := &daemon{site: at, started: time.Now(), keeper: os.Getppid(), idle: make(chan struct{}, 1)}
	if d.link, err = inheritLink(panes); err != nil {
		return err
	}
	if d.build, err = site.OwnBuild(); err != nil {
		return err
	}
	ctx, stopSignals := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stopSignals()
	ctx, d.end = context.WithCancel(ctx)
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	d.hub, d.broken = hub.Open(context.Background(), hub.Options{Site: at, Homes: homes, Binary: d.build.Path, Taps: d.link, Log: log})
	if d.hub != nil {
		d.router = remote.Open(d.hub, homes.Config, d.hold)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go d.leaveWhenUnneeded(ctx)
	d.accept(ctx, listener, log)

	leaving := !d.upgrading.Load()
	if leaving {
		d.link.tell(noteLeave, "", nil)
	}
	if d.hub != nil {
		d.router.Close()
		err = d.hub.Close(leaving)
	}
	return err
}

func (d *daemon) accept(ctx context.Context, listener net.Listener, log *slog.Logger) {
	for failing := false; ctx.Err() == nil; {
		conn, err := listener.Accept()
		if unixConn, accepted := conn.(*net.UnixConn); accepted {
			failing = false
			release := d.hold()
			go func() {
				defer release()
				d.serve(ctx, unixConn)
			}()
		} else if ctx.Err() == nil {
			// Most likely out of descriptors; clients wait in the backlog until some are free.
			if !failing {
				log.Error("cannot accept a client", "error", err)
			}
			failing = true
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// hold keeps the daemon from leaving until release is called.
func (d *daemon) hold() (release func()) {
	d.open.Add(1)
	return func() {
		if d.open.Add(-1) == 0 {
			select {
			case d.idle <- struct{}{}:
			default:
			}
		}
	}
}

// leaveWhenUnneeded ends the daemon once it has had neither a tmux server nor a hold for a moment.
func (d *daemon) leaveWhenUnneeded(ctx context.Context) {
	for {
		if d.hub != nil {
			if detached := d.hub.Detached(); d.hub.Attached() {
				select {
				case <-detached:
					continue
				case <-ctx.Done():
					return
				}
			}
		}
		var lingered <-chan time.Time
		if d.open.Load() == 0 {
			lingered = time.After(lingerFor)
		}
		select {
		case <-d.idle:
		case <-lingered:
			if d.open.Load() == 0 && (d.hub == nil || !d.hub.Attached()) {
				d.end()
			}
		case <-ctx.Done():
			return
		}
	}
}

// givesWay makes room for a client's binary if that is newer. The client then repeats its request.
func (d *daemon) givesWay(build api.Build) bool {
	if build.Time <= d.build.Time {
		return false
	}
	if onDisk, err := site.BuildAt(build.Path); err != nil || onDisk.Time <= d.build.Time {
		return false
	}
	if d.upgrading.CompareAndSwap(false, true) {
		d.link.tell(noteUpgrade, build.Path, nil)
		d.end()
	}
	return true
}

func (d *daemon) status() *api.DaemonStatus {
	status := &api.DaemonStatus{
		Running: true, PID: os.Getpid(), Started: d.started, Binary: d.build.Path,
		Socket: d.site.Socket(), TmuxSocket: d.site.Tmux.Socket, Goroutines: runtime.NumGoroutine(),
	}
	if os.Getppid() == d.keeper {
		status.Keeper = d.keeper
	}
	if d.hub != nil {
		d.hub.Status(status)
	}
	return status
}
