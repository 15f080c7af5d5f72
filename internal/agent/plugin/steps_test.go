package plugin

import (
	"testing"

	"baton/internal/testbed/story"
)

const steps = `[{"event":"started"},{"event":"prompt","text":"hi"},{"event":"permission","text":"ls"},{"event":"answered"},` +
	`{"event":"task began","task":"t"},{"event":"queued","text":"more"},{"event":"of a newer plugin"},{"event":"finished","text":"ok"},` +
	`{"event":"unqueued"},{"event":"task ended","task":"t"}]`

func TestStepsAreReadInOrder(t *testing.T) {
	observations, err := Read([]byte(steps))
	const want = "started; prompt hi; dialog ls permission ls; dialog closed; task began #t; prompt queued more; finished ok; queue emptied; task ended #t"
	if got := story.Words(observations); got != want || err != nil {
		t.Errorf("the steps tell %q, %v; want %q", got, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(steps))
	f.Fuzz(func(t *testing.T, payload []byte) {
		observations, _ := Read(payload)
		story.Play(t, observations)
	})
}
