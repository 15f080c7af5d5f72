package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"baton/internal/api"
	"baton/internal/proc"
)

// Report tells the daemon of the caller's state. If the daemon does not take
// it in time it is spooled, so a report neither stalls its program nor gets lost.
func (c *Client) Report(ctx context.Context, report api.Report) error {
	report.Time, report.Pane = time.Now(), c.Caller.Pane
	report.ID = fmt.Sprintf("%016x-%x", report.Time.UnixNano(), os.Getpid())
	report.Lineage = []int{os.Getppid()}
	soon, cancel := context.WithTimeout(ctx, api.ReportPatience)
	defer cancel()
	_, err := c.Try(soon, api.Request{Report: &report})
	if failure, answered := errors.AsType[*api.Error](err); err == nil || answered && failure.Code != api.CodeJournal {
		return err
	}
	// The daemon reads the ancestors itself when it can, but by the time it reads the spool some are gone.
	report.Lineage = proc.PIDs(proc.Lineage(os.Getppid()))
	if err := c.Site.Enspool(&report); err != nil {
		return err
	}
	if errors.Is(err, ErrDown) {
		_ = c.Start(soon) // the next command starts it otherwise
	}
	return nil
}
