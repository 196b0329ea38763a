package truegreen

import (
	"context"
	"os"
	"sync"

	"example.com/truegreen/internal/raw"
)

// StateGuard watches a run in this process. Most tests need only [Guard] and [GuardMain].
type StateGuard struct {
	lock    sync.Mutex
	handle  *raw.Guard
	marker  string
	domains map[string]Collector
}

// Span is a test or fixture that a [StateGuard] knows of. Zero is none.
type Span uint64

// Declaration is what a test says that it will change, and undo by its end.
type Declaration struct {
	Reason   string
	Patterns []string // domains, globs, or DOMAIN:GLOB
}

// Modifies makes a [Declaration].
func Modifies(reason string, patterns ...string) Declaration { return Declaration{reason, patterns} }

// OpenStateGuard takes the first snapshot. Until Close, an environment variable marks the tests' processes.
func OpenStateGuard(ctx context.Context, options ...Option) (*StateGuard, error) {
	handle, err := withContext(ctx, options, raw.GuardOpen)
	if err != nil {
		return nil, err
	}
	marker, _ := raw.GuardMarker(handle)
	os.Setenv(marker, "1")
	return &StateGuard{handle: handle, marker: marker, domains: map[string]Collector{}}, nil
}

// AddDomain adds a domain of your own, collected now and at every check.
func (g *StateGuard) AddDomain(name string, collect Collector) error {
	g.lock.Lock()
	defer g.lock.Unlock()
	err := g.supply(name, collect)
	if err == nil {
		g.domains[name] = collect
	}
	return err
}

func (g *StateGuard) supply(name string, collect Collector) error {
	items, failure := collect.items()
	return raw.GuardSupply(g.handle, name, items, failure)
}

// look makes a call that looks at the machine.
func look[T any](g *StateGuard, call func() (T, error)) (none T, err error) {
	g.lock.Lock()
	defer g.lock.Unlock()
	for name, collect := range g.domains {
		if err := g.supply(name, collect); err != nil {
			return none, err
		}
	}
	return call()
}

func (g *StateGuard) begin(kind int, name string, parent Span, declared Declaration) (Span, error) {
	span, err := look(g, func() (uint64, error) {
		return raw.GuardBegin(g.handle, kind, name, uint64(parent), declared.Patterns, declared.Reason)
	})
	return Span(span), err
}

// BeginTest begins a test's span. parent waits while it runs.
func (g *StateGuard) BeginTest(name string, parent Span, declared Declaration) (Span, error) {
	return g.begin(raw.TG_SPAN_TEST, name, parent, declared)
}

// BeginFixture begins a fixture's span. parent waits while it runs.
func (g *StateGuard) BeginFixture(name string, parent Span) (Span, error) {
	return g.begin(raw.TG_SPAN_FIXTURE, name, parent, Declaration{})
}

// Hold is for a fixture that is set up: it keeps its changes, and is not suspected of others until it resumes.
func (g *StateGuard) Hold(span Span) error {
	_, err := look(g, func() (any, error) { return nil, raw.GuardHold(g.handle, uint64(span)) })
	return err
}

// Resume is for a fixture that is about to be torn down.
func (g *StateGuard) Resume(span, parent Span) error {
	_, err := look(g, func() (any, error) { return nil, raw.GuardResume(g.handle, uint64(span), uint64(parent)) })
	return err
}

// End is red for each change that the span has not undone.
func (g *StateGuard) End(span Span) (*Findings, error) {
	findings, err := look(g, func() (*raw.Findings, error) { return raw.GuardEnd(g.handle, uint64(span)) })
	return (*Findings)(findings), err
}

// Finish hashes every file again, and gives the findings of the whole run.
func (g *StateGuard) Finish(ctx context.Context) (*Findings, error) {
	findings, err := withContext(ctx, nil, func(_ *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
		return look(g, func() (*raw.Findings, error) { return raw.GuardFinish(g.handle, token) })
	})
	return (*Findings)(findings), err
}

// Close frees the guard.
func (g *StateGuard) Close() error {
	if g != nil && g.handle != nil {
		os.Unsetenv(g.marker)
		raw.GuardFree(g.handle)
	}
	return nil
}
