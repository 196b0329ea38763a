package truegreen

import (
	"errors"
	"os"
	"strings"

	"example.com/truegreen/internal/raw"
)

// Verdict is what a check concluded.
type Verdict int

// The verdicts.
const (
	Unjudged Verdict = raw.TG_VERDICT_UNJUDGED // the check could not be made; this is never a pass
	Green    Verdict = raw.TG_VERDICT_GREEN
	Red      Verdict = raw.TG_VERDICT_RED
	Waiting  Verdict = raw.TG_VERDICT_WAITING
)

func (verdict Verdict) String() string { return raw.VerdictNames.Of(int(verdict)) }

// Severity is the weight of a finding.
type Severity int

// The severities.
const (
	SeverityNote    Severity = raw.TG_SEVERITY_NOTE
	SeverityWarning Severity = raw.TG_SEVERITY_WARNING
	SeverityError   Severity = raw.TG_SEVERITY_ERROR // makes the verdict red
)

func (severity Severity) String() string { return raw.SeverityNames.Of(int(severity)) }

// Finding is one thing that a check noticed.
type Finding struct {
	Kind     string // a stable word, such as "flaky"
	Subject  string
	Message  string
	Diff     string
	Detail   string // a test's own output; empty without WithDetails
	Advice   string // what to do next
	Accepted string // the reason, if the settings accept this finding
	Severity Severity
}

// Findings is the value that every check ends in. It travels inside errors, so it has no Close: the garbage
// collector frees it. A nil *Findings is unjudged.
type Findings raw.Findings

func (f *Findings) handle() *raw.Findings { return (*raw.Findings)(f) }

// UnjudgedFindings lets a program report a check that failed to run like any other.
func UnjudgedFindings(message string) (*Findings, error) {
	findings, err := raw.FindingsUnjudged(message)
	return (*Findings)(findings), err
}

// Verdict is the check's conclusion.
func (f *Findings) Verdict() Verdict {
	verdict, _ := raw.FindingsVerdict(f.handle())
	return Verdict(verdict)
}

// ExitCode is what a program should exit with: 0 for green, 1 for red, 2 for unjudged and 3 for waiting.
// Under [WithReportOnly] it is 0.
func (f *Findings) ExitCode() int {
	code, err := raw.FindingsExitCode(f.handle())
	if err != nil {
		return raw.TG_EXIT_UNJUDGED
	}
	return code
}

// Len is the number of findings.
func (f *Findings) Len() int {
	count, _ := raw.FindingsCount(f.handle())
	return count
}

// All gives the findings, worst first.
func (f *Findings) All() Seq[Finding] {
	return records(f.handle(), raw.FindingsGet, func(_ int, r *raw.Finding) Finding {
		return Finding{r.Kind, r.Subject, r.Message, r.Diff, r.Detail, r.Advice, r.Accepted, Severity(r.Severity)}
	})
}

// Counters gives the totals that go with the verdict, such as "passed".
func (f *Findings) Counters() map[string]int64 {
	count, _ := raw.FindingsCounterCount(f.handle())
	counters := make([]raw.Counter, count)
	raw.FindingsCounters(f.handle(), 0, counters)
	totals := make(map[string]int64, count)
	for _, counter := range counters {
		totals[counter.Name] = counter.Value
	}
	return totals
}

// Field gives a text that goes with the verdict, such as "state". It is empty if there is none of that name.
func (f *Findings) Field(name string) string {
	text, _ := raw.FindingsField(f.handle(), name)
	return text
}

// Render gives the findings as [Text], [JSON] or [Markdown].
func (f *Findings) Render(format Format) (string, error) {
	return raw.FindingsRender(f.handle(), int(format))
}

func (f *Findings) String() string {
	text, err := f.Render(Text)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(text, "\n")
}

// Err is nil if [Findings.ExitCode] is 0, and otherwise a [*VerdictError].
func (f *Findings) Err() error {
	if f.ExitCode() == raw.TG_EXIT_GREEN {
		return nil
	}
	return &VerdictError{f}
}

// What [errors.Is] matches a [*VerdictError] with.
var (
	ErrRed      = errors.New("truegreen: the verdict is red")
	ErrUnjudged = errors.New("truegreen: the check could not be made")
	ErrWaiting  = errors.New("truegreen: the verdict is not yet known")
)

// VerdictError is a check that did not end green.
type VerdictError struct {
	Findings *Findings
}

func (e *VerdictError) Error() string { return e.Findings.String() }

// Unwrap gives [ErrRed], [ErrWaiting] or [ErrUnjudged].
func (e *VerdictError) Unwrap() error {
	switch e.Findings.Verdict() {
	case Red:
		return ErrRed
	case Waiting:
		return ErrWaiting
	}
	return ErrUnjudged
}

// check is the body of a CheckX.
func check(findings *Findings, err error) error {
	if err != nil {
		return err
	}
	return findings.Err()
}

// TB is what the Require functions need of a [testing.TB].
type TB interface {
	Helper()
	Logf(format string, args ...any)
	Skipf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Require stops the test if err is not nil. Without the library it skips the test and says so, unless the
// variable CI is set: there a check that cannot be made is a failure.
func Require(t TB, err error) {
	t.Helper()
	if errors.Is(err, ErrUnavailable) && !inCI() {
		t.Skipf("NOT CHECKED: %v", err)
	} else if err != nil {
		t.Fatalf("%v", err)
	}
}

// require is the body of a RequireX. Findings that do not fail the test stay visible in its log.
func require(t TB, findings *Findings, err error) {
	t.Helper()
	if err = check(findings, err); err == nil && findings.Len() > 0 {
		t.Logf("%v", findings)
	}
	Require(t, err)
}

func inCI() bool { return os.Getenv("CI") != "" }
