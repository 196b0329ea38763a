package truegreen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
)

// The one guard of this test binary, and its tests that are running, by name.
var guarded struct {
	sync.Mutex
	guard   *StateGuard
	hasMain bool
	spans   map[string]Span
}

// GuardedTest is what [Guard] needs of a [testing.TB].
type GuardedTest interface {
	TB
	Name() string
	Cleanup(func())
	Errorf(format string, args ...any)
}

// GuardMain runs a package's tests between two snapshots, and returns the code to exit with. domains, which may
// be nil, adds your own.
//
//	func TestMain(m *testing.M) { os.Exit(truegreen.GuardMain(m, nil)) }
func GuardMain(m interface{ Run() int }, domains map[string]Collector, options ...Option) int {
	guard, err := OpenStateGuard(context.Background(), options...)
	if errors.Is(err, ErrUnavailable) && !inCI() {
		fmt.Fprintf(os.Stderr, "NOT CHECKED: %v\n", err)
		return m.Run()
	}
	defer guard.Close()
	for name, collect := range domains {
		if err == nil {
			err = guard.AddDomain(name, collect)
		}
	}
	code := 0
	var findings *Findings
	if err == nil {
		guarded.guard, guarded.hasMain, guarded.spans = guard, true, map[string]Span{}
		code = m.Run()
		findings, err = guard.Finish(context.Background())
	}
	if err != nil {
		fmt.Println(err)
	} else if findings.Len() > 0 {
		fmt.Print(findings.Field("report"))
	}
	if code != 0 {
		return code
	}
	return findings.ExitCode()
}

// Guard fails the test if it leaves the machine changed. Call it first, but after t.Parallel. Without
// [GuardMain] it works from the settings file, and hashes every file before and after each test.
func Guard(t GuardedTest, declarations ...Declaration) {
	t.Helper()
	guarded.Lock()
	defer guarded.Unlock()
	if guarded.guard == nil {
		guard, err := OpenStateGuard(context.Background())
		Require(t, err)
		guarded.guard, guarded.spans = guard, map[string]Span{}
	}
	var all Declaration
	for _, declared := range declarations {
		all = Declaration{strings.TrimPrefix(all.Reason+"; "+declared.Reason, "; "), append(all.Patterns, declared.Patterns...)}
	}
	span, err := guarded.guard.BeginTest(t.Name(), enclosingSpan(t.Name()), all)
	Require(t, err)
	earlier := guarded.spans[t.Name()]
	guarded.spans[t.Name()] = span
	t.Cleanup(func() {
		t.Helper()
		if findings, err := endTest(t.Name(), span, earlier); err != nil {
			t.Errorf("%v", err)
		} else if findings.Err() != nil {
			t.Errorf("the machine's state:\n%s", findings.Field("report"))
		}
	})
}

// enclosingSpan also finds a test's own span, should Guard be called twice.
func enclosingSpan(name string) Span {
	for guarded.spans[name] == 0 && strings.Contains(name, "/") {
		name = name[:strings.LastIndex(name, "/")]
	}
	return guarded.spans[name]
}

func endTest(name string, span, earlier Span) (*Findings, error) {
	guarded.Lock()
	defer guarded.Unlock()
	guard := guarded.guard
	if guarded.spans[name] = earlier; earlier == 0 {
		delete(guarded.spans, name)
	}
	if guarded.hasMain || len(guarded.spans) > 0 {
		return guard.End(span)
	}
	guarded.guard = nil
	defer guard.Close()
	return guard.Finish(context.Background())
}
