package hub

import (
	"context"
	"sync"
	"time"
)

// pulse wakes everyone who waits for the next time something happens.
type pulse struct {
	mu    sync.Mutex
	ch    chan struct{}
	count int
	last  time.Time
}

// next is closed at the next fire. Take it before checking the condition, and no fire is missed.
func (p *pulse) next() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ch == nil {
		p.ch = make(chan struct{})
	}
	return p.ch
}

func (p *pulse) fire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count++
	p.last = time.Now()
	if p.ch != nil {
		close(p.ch)
		p.ch = nil
	}
}

func (p *pulse) fired() (count int, last time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.count, p.last
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// nudge wakes a goroutine that may already be due to wake.
func nudge(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
