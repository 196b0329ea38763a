package truegreen

import (
	"context"
	"time"

	"example.com/truegreen/internal/raw"
)

// CIState is what a commit's checks add up to.
type CIState int

// The states of CI.
const (
	CINone    CIState = raw.TG_CI_NONE // no checks, or only skipped ones; this is never a pass
	CIPending CIState = raw.TG_CI_PENDING
	CISuccess CIState = raw.TG_CI_SUCCESS
	CIFailure CIState = raw.TG_CI_FAILURE
)

func (state CIState) String() string { return raw.CiStateNames.Of(int(state)) }

// Phase is a state of the babysitter.
type Phase int

// The phases.
const (
	PhaseImplement Phase = raw.TG_PHASE_IMPLEMENT
	PhaseMRCI      Phase = raw.TG_PHASE_MRCI
	PhaseMerge     Phase = raw.TG_PHASE_MERGE
	PhaseMainCI    Phase = raw.TG_PHASE_MAIN_CI
	PhaseDone      Phase = raw.TG_PHASE_DONE
	PhaseParked    Phase = raw.TG_PHASE_PARKED
)

func (phase Phase) String() string { return raw.PhaseNames.Of(int(phase)) }

// Forge is one repository on GitHub, GitLab or Gitea. Any number of babysitters can share it.
type Forge raw.Forge

func (f *Forge) handle() *raw.Forge { return (*raw.Forge)(f) }

// OpenForge needs [WithForge] and [WithRepo], and sends nothing yet.
func OpenForge(options ...Option) (*Forge, error) {
	forge, err := withOptions(options, raw.ForgeOpen)
	return (*Forge)(forge), err
}

// CI takes one look at a commit. If branch is not empty, the checks that it requires decide.
func (f *Forge) CI(ctx context.Context, commit, branch string) (CIState, *Findings, error) {
	token, release, err := watch(ctx)
	if err != nil {
		return CINone, nil, err
	}
	defer release()
	state, findings, err := raw.ForgeCi(f.handle(), commit, branch, token)
	return CIState(state), (*Findings)(findings), explain(ctx, err)
}

// Close frees the forge and its connections.
func (f *Forge) Close() error {
	raw.ForgeFree(f.handle())
	return nil
}

// BabysitterStatus is where a step left the task.
type BabysitterStatus struct {
	Phase       Phase
	Reason      string // why it is parked: a stable word, such as "deadline"
	Detail      string
	Prompt      string // with NeedsFixer: the task, and what went wrong
	Branch      string
	Base        string
	Head        string
	MergeCommit string
	Pull        int64
	Iterations  int64
	Wait        time.Duration // when to step again
	NeedsFixer  bool
	Finished    bool
}

// Babysitter is one task. Store what [Babysitter.Save] gives after each step.
type Babysitter raw.Babysitter

func (b *Babysitter) handle() *raw.Babysitter { return (*raw.Babysitter)(b) }

// OpenBabysitter continues a saved task or, if saved is empty, starts the one that the options name.
func OpenBabysitter(saved string, options ...Option) (*Babysitter, error) {
	opened, err := withOptions(options, func(set *raw.Options) (*raw.Babysitter, error) {
		return raw.BabysitterOpen(set, saved)
	})
	return (*Babysitter)(opened), err
}

// Step looks at the forge, or does one thing that an earlier step decided. It never waits for CI.
func (b *Babysitter) Step(ctx context.Context, forge *Forge) (BabysitterStatus, error) {
	token, release, err := watch(ctx)
	if err != nil {
		return BabysitterStatus{}, err
	}
	defer release()
	s, err := raw.BabysitterStep(b.handle(), forge.handle(), token)
	return BabysitterStatus{
		Phase(s.Phase), s.Reason, s.Detail, s.Prompt, s.Branch, s.Base, s.Head, s.MergeCommit, s.Pull,
		s.Iterations, time.Duration(s.WaitMilliseconds) * time.Millisecond, s.NeedsFixer, s.Finished,
	}, explain(ctx, err)
}

// Save gives the state, as a versioned JSON document.
func (b *Babysitter) Save() (string, error) { return raw.BabysitterSave(b.handle()) }

// Fixed says that the fixer has ended. failure is nil if it succeeded.
func (b *Babysitter) Fixed(failure error) error {
	if failure == nil {
		return raw.BabysitterFixed(b.handle(), "")
	}
	return raw.BabysitterFixed(b.handle(), "error: "+failure.Error())
}

// Approve gives the approval that the policy "after-approval" needs, for this head alone.
func (b *Babysitter) Approve(head string) error { return raw.BabysitterApprove(b.handle(), head) }

// Resume gives a parked task a fresh deadline and fresh iterations.
func (b *Babysitter) Resume() error { return raw.BabysitterResume(b.handle()) }

// Findings is green when the task is done, red when it is parked, and otherwise waiting.
func (b *Babysitter) Findings() (*Findings, error) {
	findings, err := raw.BabysitterFindings(b.handle())
	return (*Findings)(findings), err
}

func (b *Babysitter) counters() ([]raw.Counter, error) {
	return records(b.handle(), raw.BabysitterCounters, func(_ int, c *raw.Counter) raw.Counter { return *c }).Collect()
}

// Counters gives the counters and timings by name.
func (b *Babysitter) Counters() (map[string]int64, error) {
	counters, err := b.counters()
	totals := make(map[string]int64, len(counters))
	for _, counter := range counters {
		totals[counter.Name] = counter.Value
	}
	return totals, err
}

// Close frees the babysitter.
func (b *Babysitter) Close() error {
	raw.BabysitterFree(b.handle())
	return nil
}

// BabysitterMetrics adds up the counters of the babysitters, as Prometheus text.
func BabysitterMetrics(babysitters ...*Babysitter) (string, error) {
	var all []raw.Counter
	for _, babysitter := range babysitters {
		counters, err := babysitter.counters()
		if err != nil {
			return "", err
		}
		all = append(all, counters...)
	}
	return raw.BabysitterMetrics(all)
}

// Babysit steps a task until it is finished, with [WithImplement] as the fixer.
func Babysit(ctx context.Context, options ...Option) (*Findings, error) {
	findings, err := withContext(ctx, options, raw.Babysit)
	return (*Findings)(findings), err
}
