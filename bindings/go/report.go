package truegreen

import (
	"context"
	"time"
	"unsafe"

	"example.com/truegreen/internal/raw"
)

// Report is what a test runner wrote, and no more: only the gate can say that a run was green. Damage, such
// as a file that is cut off, is a [Problem] in the report rather than an error.
type Report raw.Report

func (r *Report) handle() *raw.Report { return (*raw.Report)(r) }

// ReadReport reads files into one report. It tells their formats apart by their content: go test's text and
// JSON, JUnit XML, TAP, Rust's libtest and Meson's testlog.json.
func ReadReport(ctx context.Context, paths []string, options ...Option) (*Report, error) {
	report, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Report, error) {
		return raw.ReportRead(paths, set, token)
	})
	return (*Report)(report), err
}

// Close frees the report.
func (r *Report) Close() error {
	raw.ReportFree(r.handle())
	return nil
}

// Counts are of distinct tests, by their last attempt. Subtests are not counted.
type Counts struct {
	Passed  int
	Failed  int // timeouts too
	Skipped int
	Flaky   int // counted again here
}

// Counts gives the report's totals.
func (r *Report) Counts() (Counts, error) {
	counts, err := raw.ReportCounts(r.handle())
	return Counts{counts.Passed, counts.Failed, counts.Skipped, counts.Flaky}, err
}

// Test is one test of a report.
type Test struct {
	Package      string
	Name         string
	AttemptCount int           // at least one
	Duration     time.Duration // of the last attempt
	Outcome      Outcome       // of the last attempt
	Flaky        bool          // one attempt passed, and another failed
	Ambiguous    bool          // several tests share this name; the one attempt is their worst

	report *raw.Report
	index  int
}

// TestCount is the number of [Report.Tests].
func (r *Report) TestCount() (int, error) { return raw.ReportTestCount(r.handle()) }

// Tests gives the tests, in order of first appearance.
func (r *Report) Tests() Seq[Test] {
	return records(r.handle(), raw.ReportTests, func(index int, t *raw.Test) Test {
		return Test{t.Package, t.Name, t.AttemptCount, fromSeconds(t.Seconds), Outcome(t.Outcome), t.Flaky,
			t.Ambiguous, r.handle(), index}
	})
}

// Attempt is one run of a test.
type Attempt struct {
	Detail       string // a failure's output, which can hold secrets
	SubtestCount int
	Duration     time.Duration
	Outcome      Outcome
	Cached       bool // replayed from Go's cache
	Interrupted  bool // it counts as failed, but something else may have ended it or kept it from starting

	report      *raw.Report
	test, index int
}

// Attempts gives the attempts in order, while the report is open.
func (t Test) Attempts() Seq[Attempt] {
	get := func(first int, out []raw.Attempt) (int, error) {
		return raw.ReportAttempts(t.report, t.index, first, out)
	}
	return batches(get, func(index int, a *raw.Attempt) Attempt {
		return Attempt{a.Detail, a.SubtestCount, fromSeconds(a.Seconds), Outcome(a.Outcome), a.Cached,
			a.Interrupted, t.report, t.index, index}
	})
}

// Subtest is a Go subtest at any depth, a case in an executable, or a TAP subtest.
type Subtest struct {
	Name     string // in full: "TestTable/case/inner"
	Detail   string
	Duration time.Duration
	Outcome  Outcome
}

// Subtests gives the attempt's subtests, while the report is open.
func (a Attempt) Subtests() Seq[Subtest] {
	get := func(first int, out []raw.Subtest) (int, error) {
		return raw.ReportSubtests(a.report, a.test, a.index, first, out)
	}
	return batches(get, func(_ int, s *raw.Subtest) Subtest {
		return Subtest{s.Name, s.Detail, fromSeconds(s.Seconds), Outcome(s.Outcome)}
	})
}

// Problem is a failure outside any test, or a sign that the run is incomplete.
type Problem struct {
	Kind    string // "build_failed", "outside_test", "incomplete" or "cut_short"; more may be added
	Package string
	Message string
	Detail  string // the runner's output, which can hold secrets
}

// ProblemCount is the number of [Report.Problems].
func (r *Report) ProblemCount() (int, error) { return raw.ReportProblemCount(r.handle()) }

// Problems gives the report's problems.
func (r *Report) Problems() Seq[Problem] {
	return records(r.handle(), raw.ReportProblems, func(_ int, p *raw.Problem) Problem {
		return Problem{p.Kind, p.Package, p.Message, p.Detail}
	})
}

// Render gives the report as [Text], [JSON] or [JUnit]. It reads [WithSummary].
func (r *Report) Render(format Format, options ...Option) (string, error) {
	return withOptions(options, func(set *raw.Options) (string, error) {
		return raw.ReportRender(r.handle(), int(format), set)
	})
}

// ReportWriter is an [io.Writer] that reads a report from what is written to it. That may be a command's whole
// output, with other text around the results.
type ReportWriter raw.ReportReader

func (w *ReportWriter) handle() *raw.ReportReader { return (*raw.ReportReader)(w) }

// NewReportWriter starts a stream.
func NewReportWriter(options ...Option) (*ReportWriter, error) {
	reader, err := withOptions(options, raw.ReportReaderNew)
	return (*ReportWriter)(reader), err
}

func (w *ReportWriter) Write(bytes []byte) (int, error) {
	if err := raw.ReportReaderFeed(w.handle(), unsafe.String(unsafe.SliceData(bytes), len(bytes))); err != nil {
		return 0, err
	}
	return len(bytes), nil
}

// Finish ends the stream. It fails with [ErrFormat] if that held no results.
func (w *ReportWriter) Finish() (*Report, error) {
	report, err := raw.ReportReaderFinish(w.handle())
	return (*Report)(report), err
}

// Close frees the writer, but not its report.
func (w *ReportWriter) Close() error {
	raw.ReportReaderFree(w.handle())
	return nil
}
