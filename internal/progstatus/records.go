package progstatus

import (
	"slices"
	"strings"
)

const maxRecords = 256

// Records is what one pane has reported, least recently updated first.
type Records []Report

// With returns the records after one more report.
func (rs Records) With(report Report) Records {
	rs = slices.DeleteFunc(rs, func(r Report) bool {
		below := report.ID == "" || strings.HasPrefix(r.ID, report.ID+"/")
		return r.ID == report.ID || report.State == Clear && below
	})
	if report.State == Clear {
		return rs
	}
	if len(rs) == maxRecords {
		// The root stays: without it the program would seem to have no state.
		oldest := slices.IndexFunc(rs, func(r Report) bool { return r.ID != "" })
		rs = slices.Delete(rs, oldest, oldest+1)
	}
	return append(rs, report)
}

// Root is the program's own record.
func (rs Records) Root() (Report, bool) {
	return rs.latest(func(r Report) bool { return r.ID == "" })
}

// Blocking is the newest record that needs someone, at any depth.
func (rs Records) Blocking() (Report, bool) {
	return rs.latest(func(r Report) bool { return r.State == Blocked })
}

// App is the program's name as its records give it.
func (rs Records) App() string {
	if root, _ := rs.Root(); root.App != "" {
		return root.App
	}
	named, _ := rs.latest(func(r Report) bool { return r.App != "" })
	return named.App
}

// Busy lists the ids of the child records that are not finished.
func (rs Records) Busy() []string {
	var ids []string
	for _, r := range rs {
		if r.ID != "" && (r.State == Working || r.State == Blocked) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (rs Records) latest(match func(Report) bool) (Report, bool) {
	for _, r := range slices.Backward(rs) {
		if match(r) {
			return r, true
		}
	}
	return Report{}, false
}
