package progstatus

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func reports(chunks ...string) (found []Signal) {
	var scanner Scanner
	for _, chunk := range chunks {
		found = append(found, scanner.Scan([]byte(chunk))...)
	}
	return slices.DeleteFunc(found, func(s Signal) bool { return s.Kind == Drew })
}

func TestReportsAreParsedOrDroppedAsTheProtocolSays(t *testing.T) {
	for body, want := range map[string]*Report{
		"state=idle:state=done":                          {State: Done},
		"state=working:progress=40:app=make:new=x:junk":  {State: Working, Progress: new(40), App: "make"},
		"state=working:progress=101:kind=auth":           {State: Working},
		"state=blocked:kind=question:id=a/b.c:msg=aGk=":  {State: Blocked, Kind: Question, ID: "a/b.c", Msg: "hi"},
		"state=blocked:kind=other:title=aGk":             {State: Blocked, Title: "hi"},
		"?":                                              nil,
		"state=asleep":                                   nil,
		"state=idle:id=":                                 nil,
		"state=idle:id=a b":                              nil,
		"state=idle:id=1/2/3/4/5/6/7/8/9":                nil,
		"state=idle:id=" + strings.Repeat("x", 33):       nil,
		"state=idle:msg=!!":                              nil,
		"state=idle:msg=YQpi":                            nil, // holds a newline
		"state=idle:title=" + strings.Repeat("eHh4", 65): nil,
		"state=idle:pad=" + strings.Repeat("x", 4096):    nil,
	} {
		var wanted []Signal
		if want != nil {
			wanted = []Signal{{Report: *want}}
		}
		for _, form := range []string{"\x1b]7501;%s\a", "text\x1b]7501;%s\x1b\\more", "\x1bPtmux;\x1b\x1b]7501;%s\x1b\x1b\\\x1b\\"} {
			if got := reports(fmt.Sprintf(form, body)); len(got)+len(wanted) > 0 && !reflect.DeepEqual(got, wanted) {
				t.Errorf("%.60q in %q gives %+v, want %+v", body, form, got, wanted)
			}
		}
	}
}

func TestRecordsFormATree(t *testing.T) {
	var records Records
	for _, report := range []Report{
		{State: Done}, {ID: "a", State: Working}, {ID: "a/b", State: Blocked}, {ID: "ab", State: Working}, {ID: "a", State: Clear},
	} {
		records = records.With(report)
	}
	if _, blocked := records.Blocking(); blocked || !slices.Equal(records.Busy(), []string{"ab"}) {
		t.Errorf("clearing a record left %+v", records)
	}
	for i := range 300 {
		records = records.With(Report{ID: fmt.Sprint(i), State: Working})
	}
	if root, _ := records.Root(); len(records) != maxRecords || root.State != Done {
		t.Errorf("%d records are kept, with the root %+v", len(records), root)
	}
	if records = records.With(reports("\x1bc")[0].Report); len(records) != 0 {
		t.Errorf("a reset left %d records", len(records))
	}
}

func FuzzScanner(f *testing.F) {
	f.Add("a\x1b]7501;state=blocked:kind=auth:msg=aGk=\x1b\\b\x1b[?1004;2004h\x1b]2;title\a\x1bc", 9)
	f.Add("\x1b]7501;state=\x1b]7501;state=done\a\x1b[?2004l", 20)
	f.Fuzz(func(t *testing.T, stream string, cut int) {
		cut = max(0, min(cut, len(stream)))
		whole := reports(stream)
		if split := reports(stream[:cut], stream[cut:]); len(whole)+len(split) > 0 && !reflect.DeepEqual(whole, split) {
			t.Fatalf("whole it gives %+v, and cut at %d %+v", whole, cut, split)
		}
		for _, signal := range whole {
			if signal.Kind == Reported && !reflect.DeepEqual(reports(signal.Report.Sequence()), []Signal{signal}) {
				t.Fatalf("%+v does not survive being written and read", signal.Report)
			}
		}
	})
}
