package truegreen_test

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/truegreen"
)

func TestErrorsMatchTheirKind(t *testing.T) {
	_, err := truegreen.ReadReport(background, []string{"missing.xml"}, workspace(t)...)
	is(t, err, truegreen.ErrNotFound, fs.ErrNotExist)
	var failure *truegreen.Error
	equal(t, errors.As(err, &failure) && strings.Contains(failure.Message, "missing.xml"), true)
	equal(t, errors.Is(err, truegreen.ErrFormat), false)
}

func TestOptionsReachTheLibrary(t *testing.T) {
	is(t, errorOf(truegreen.OpenJournal(workspace(t, truegreen.WithRetries(-1))...)), truegreen.ErrArgument)
	is(t, errorOf(truegreen.ParseOption("no-such-option", "1")), truegreen.ErrArgument)
	options := workspace(t, truegreen.WithRetryBudget(time.Minute), truegreen.WithNoCache(true))
	equal(t, must(truegreen.OpenJournal(options...)), nil)
	equal(t, slices.ContainsFunc(must(truegreen.KnownOptions()), func(option truegreen.OptionInfo) bool {
		return option.Name == "retries" && option.Type == "int" && option.InSettings
	}), true)
}

func TestAnEndedContextStopsACall(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	cancel()
	is(t, errorOf(truegreen.TakeFingerprint(ctx, nil, workspace(t)...)), truegreen.ErrCancelled, context.Canceled)
}

func TestARunShowsProgressAndStopsWhenCancelled(t *testing.T) {
	options := workspace(t)
	var progress truegreen.Progress
	ctx, cancel := context.WithCancel(progress.Track(background))
	defer cancel()
	go func() {
		for progress.Bytes() == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	is(t, truegreen.CheckRun(ctx, []string{"sh", "-c", "echo 1..1; sleep 600"}, options...), truegreen.ErrUnjudged)
	equal(t, progress.Bytes() >= uint64(len("1..1\n")), true)
}

func TestARedVerdictCarriesItsFindings(t *testing.T) {
	options := workspace(t, truegreen.WithPackage("p"))
	red := []string{fileWith(t, "1..2\nok 1 - good\nnot ok 2 - bad\n")}
	err := truegreen.CheckGate(background, red, 1, options...)
	runtime.GC()
	is(t, err, truegreen.ErrRed)
	var verdict *truegreen.VerdictError
	equal(t, errors.As(err, &verdict) && strings.Contains(err.Error(), "failed: p bad"), true)
	finding := must(verdict.Findings.All().Collect())[0]
	equal(t, []string{finding.Kind, finding.Subject, finding.Severity.String()}, []string{"failed", "p bad", "error"})
	equal(t, verdict.Findings.Counters()["passed"], 1)

	equal(t, ending(func(t truegreen.TB) { truegreen.RequireGate(t, red, 1, options...) }), "fatal")
	reportOnly := append(options, truegreen.WithReportOnly(true))
	equal(t, ending(func(t truegreen.TB) { truegreen.RequireGate(t, red, 1, reportOnly...) }), "log")
	truegreen.RequireGate(t, []string{fileWith(t, "1..1\nok 1\n")}, 0, options...)
	truegreen.RequireRun(t, []string{"sh", "-c", "echo 1..1; echo ok 1"}, options...)
	equal(t, ending(func(t truegreen.TB) { truegreen.RequireRun(t, []string{"false"}, options...) }), "fatal")
}

func TestNoFindingsAreNoPass(t *testing.T) {
	var findings *truegreen.Findings
	is(t, findings.Err(), truegreen.ErrUnjudged)
}

func TestWithoutTheLibraryChecksSkipExceptInCI(t *testing.T) {
	if truegreen.Version() != "" {
		t.Skip("this build has the library")
	}
	is(t, truegreen.CheckRun(background, []string{"true"}), truegreen.ErrUnavailable)
	is(t, truegreen.CheckNoFlakes(background), truegreen.ErrUnavailable)
	for ci, want := range map[string]string{"": "skip", "true": "fatal"} {
		t.Setenv("CI", ci)
		equal(t, ending(func(t truegreen.TB) { truegreen.RequireNoFlakes(t) }), want)
		equal(t, ending(func(t truegreen.TB) { truegreen.RequireGate(t, nil, 0) }), want)
	}
}
