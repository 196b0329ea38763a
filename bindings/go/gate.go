package truegreen

import (
	"context"

	"example.com/truegreen/internal/raw"
)

// Run runs a test command, with no shell, then retries and confirms as needed, and records the evidence. The
// command's output goes to [WithStreamFD]. If ctx ends while a command runs, the findings are unjudged.
func Run(ctx context.Context, command []string, options ...Option) (*Findings, error) {
	findings, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
		return raw.Run(command, set, token)
	})
	return (*Findings)(findings), err
}

// CheckRun is [Run] as a check.
func CheckRun(ctx context.Context, command []string, options ...Option) error {
	return check(Run(ctx, command, options...))
}

// RequireRun stops the test unless [Run] is green.
func RequireRun(t TB, command []string, options ...Option) {
	t.Helper()
	findings, err := Run(context.Background(), command, options...)
	require(t, findings, err)
}

// Gate judges one run that the caller makes.
type Gate struct {
	handle  *raw.Gate
	ctx     context.Context
	release func()
}

// OpenGate loads the quarantine and hashes the work tree. Open it before the tests run where you can: then a
// run during which the code changed is known, and is not recorded. ctx governs the gate until it is closed.
func OpenGate(ctx context.Context, options ...Option) (*Gate, error) {
	token, release, err := watch(ctx)
	if err != nil {
		return nil, err
	}
	handle, err := withOptions(options, func(set *raw.Options) (*raw.Gate, error) {
		return raw.GateOpen(set, token)
	})
	if err != nil {
		release()
		return nil, explain(ctx, err)
	}
	return &Gate{handle, ctx, release}, nil
}

// Excuses says whether the quarantine excuses a failure of this test, or subtest, under this run's variant.
func (g *Gate) Excuses(pkg, test string) (bool, error) { return raw.GateExcuses(g.handle, pkg, test) }

// Judge records and judges the run, once. exitCode is the runner's, or minus the signal that killed it. No
// confirming run can be made, so a code other than 0 is red without [WithAllowUnconfirmed].
func (g *Gate) Judge(report *Report, exitCode int) (*Findings, error) {
	findings, err := raw.GateJudge(g.handle, report.handle(), exitCode)
	return (*Findings)(findings), explain(g.ctx, err)
}

// Close frees the gate.
func (g *Gate) Close() error {
	if g != nil && g.handle != nil {
		raw.GateFree(g.handle)
		g.release()
	}
	return nil
}

func judgeFiles(ctx context.Context, reports []string, exitCode int, options []Option) (*Findings, error) {
	gate, err := OpenGate(ctx, options...)
	if err != nil {
		return nil, err
	}
	defer gate.Close()
	report, err := ReadReport(ctx, reports, options...)
	if err != nil {
		return nil, err
	}
	defer report.Close()
	return gate.Judge(report, exitCode)
}

// CheckGate judges a run that has ended, from its report files and its exit code. See [Gate.Judge].
func CheckGate(ctx context.Context, reports []string, exitCode int, options ...Option) error {
	return check(judgeFiles(ctx, reports, exitCode, options))
}

// RequireGate stops the test unless [CheckGate] passes.
func RequireGate(t TB, reports []string, exitCode int, options ...Option) {
	t.Helper()
	findings, err := judgeFiles(context.Background(), reports, exitCode, options)
	require(t, findings, err)
}
