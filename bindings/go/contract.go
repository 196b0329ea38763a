package truegreen

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"example.com/truegreen/internal/checker"
	"example.com/truegreen/internal/raw"
)

// CheckStoreAdapter holds the store behind an adapter process to "step-store" or "session-store".
func CheckStoreAdapter(ctx context.Context, contract string, command []string, options ...Option) error {
	findings, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
		return raw.ContractCheckAdapter(contract, command, set, token)
	})
	return check((*Findings)(findings), err)
}

// A harness is what the two contracts have in common.
type harness[Store any] struct {
	contract string
	newStore func(testing.TB) Store
	reopen   func(context.Context, Store) (Store, error)
	perform  func(context.Context, Store, checker.Call, *results) ([]raw.Field, error)
}

func (h harness[Store]) runSubtests(t *testing.T, options []Option) {
	t.Helper()
	count, err := raw.ContractCaseCount(h.contract)
	Require(t, err)
	cases := make([]raw.ContractCase, count)
	raw.ContractCases(h.contract, 0, cases)
	for _, each := range cases {
		t.Run(each.Name, func(t *testing.T) {
			t.Helper()
			findings, err := h.run(t, append(slices.Clip(options), WithCase(each.Name)))
			if err == nil && findings.Verdict() == Green && findings.Counters()["passed"] == 0 &&
				findings.Counters()["failed"] == 0 {
				t.Skip(findings)
			}
			require(t, findings, err)
		})
	}
}

func (h harness[Store]) run(t testing.TB, options []Option) (*Findings, error) {
	noteSettings()
	made, err := withOptions(options, func(set *raw.Options) (*raw.Checker, error) {
		return raw.ContractChecker(h.contract, set)
	})
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	life := &storeLife{TB: t}
	defer life.end()
	var store Store
	var earlier *results
	findings, err := checker.Drive(ctx, made, func(call checker.Call) (fields []raw.Field, err error) {
		switch {
		case call.Name == "reset":
			life.end()
			store, earlier = h.newStore(life), nil
		case call.Name == "reopen" && h.reopen == nil:
			err = checker.ErrUnsupported
		case call.Name == "reopen":
			store, err = h.reopen(ctx, store)
		case call.Lane != 0:
			return h.perform(ctx, store, call, new(results))
		default:
			latest := new(results)
			if fields, err = h.perform(ctx, store, call, latest); earlier.changed() {
				err = errors.New("the store wrote to a buffer that it had returned from an earlier call")
			}
			if latest.overwrite(); len(latest.buffers) > 0 {
				earlier = latest
			}
		}
		return fields, err
	})
	return (*Findings)(findings), err
}

// A storeLife runs a store's clean-ups as soon as it is replaced, since one case can make hundreds of stores.
type storeLife struct {
	testing.TB
	cleanups []func()
}

func (life *storeLife) Cleanup(cleanup func()) { life.cleanups = append(life.cleanups, cleanup) }

func (life *storeLife) end() {
	for _, cleanup := range life.cleanups {
		defer cleanup()
	}
	life.cleanups = nil
}

// The results of a call are the caller's to change. A store that still uses them shows it on a later read.
type results struct {
	steps   []Step
	buffers [][]byte
}

const overwritten = '#'

func (r *results) json(name string, row int, value []byte) raw.Field {
	if value == nil {
		return raw.Field{Name: name, Row: row}
	}
	r.buffers = append(r.buffers, value)
	return checker.Text(name, row, string(value))
}

func (r *results) overwrite() {
	for i := range r.steps {
		r.steps[i].Content = string(overwritten)
	}
	for _, buffer := range r.buffers {
		for i := range buffer {
			buffer[i] = overwritten
		}
	}
}

func (r *results) changed() bool {
	return r != nil && slices.ContainsFunc(r.buffers, func(buffer []byte) bool {
		return slices.ContainsFunc(buffer, func(b byte) bool { return b != overwritten })
	})
}

func jsonOf(field raw.Field) []byte {
	if field.Type == raw.TG_FIELD_NULL {
		return nil
	}
	return []byte(field.Text)
}

// noteSettings makes a cached pass depend on the settings, which can waive fields and accept findings.
func noteSettings() {
	directory, _ := filepath.Abs(".")
	for _, root := range ancestors(directory) {
		noteFiles(filepath.Join(root, ".truegreen/config.toml"))
	}
}

// RequireStoreAdapter fails the test unless CheckStoreAdapter passes.
func RequireStoreAdapter(t TB, contract string, command []string, options ...Option) {
	t.Helper()
	Require(t, CheckStoreAdapter(context.Background(), contract, command, options...))
}
