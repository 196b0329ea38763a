//go:build linux && cgo && !notruegreen

package truegreen_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/truegreen"
)

// memoryStore has the fault that it is named for.
type memoryStore struct {
	fault   string
	lock    sync.Mutex
	steps   map[string][]truegreen.Step
	scratch []byte
}

func (s *memoryStore) Append(_ context.Context, step truegreen.Step) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	steps := s.steps[step.SessionID]
	if s.fault == "race" {
		steps = slices.Clip(steps)
		s.lock.Unlock()
		time.Sleep(time.Microsecond)
		s.lock.Lock()
	}
	s.steps[step.SessionID] = append(steps, step)
	return nil
}

func (s *memoryStore) LastN(_ context.Context, sessionID string, n int) ([]truegreen.Step, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	steps := s.steps[sessionID]
	steps = steps[max(0, len(steps)-n):]
	if s.fault == "own slice" {
		return steps, nil
	}
	steps = slices.Clone(steps)
	s.scratch = s.scratch[:0]
	for i, step := range steps {
		if s.fault == "reused buffer" && step.ToolArgs != nil {
			s.scratch = append(s.scratch, step.ToolArgs...)
			steps[i].ToolArgs = s.scratch[len(s.scratch)-len(step.ToolArgs):]
		} else if s.fault != "own bytes" {
			steps[i].ToolArgs = slices.Clone(step.ToolArgs)
		}
	}
	return steps, nil
}

func memoryHarness(fault string) truegreen.StepStoreHarness {
	return truegreen.StepStoreHarness{NewStore: func(testing.TB) truegreen.StepStore {
		return &memoryStore{fault: fault, steps: map[string][]truegreen.Step{}}
	}}
}

func TestContractPassesACorrectStore(t *testing.T) { truegreen.StepStoreContract(t, memoryHarness("")) }

func TestContractCatchesWhatOnlyACallerInTheProcessCanSee(t *testing.T) {
	for _, each := range []struct{ fault, only, words string }{
		{"race", "concurrent-callers", "lost-append"},
		{"own slice", "newest-n", "aliased-buffer"},
		{"own bytes", "every-field", "aliased-buffer"},
		{"reused buffer", "tool-arguments", "returned from an earlier call"},
	} {
		for seed := range 20 {
			err := truegreen.CheckStepStore(t, memoryHarness(each.fault), truegreen.WithCase(each.only), truegreen.WithSeed(seed))
			if !errors.Is(err, truegreen.ErrRed) || !strings.Contains(err.Error(), each.words) {
				t.Fatalf("%s, seed %d: %v", each.fault, seed, err)
			}
		}
	}
}

func TestContractCleansUpEachStoreBeforeTheNext(t *testing.T) {
	made, open := 0, 0
	err := truegreen.CheckStepStore(t, truegreen.StepStoreHarness{NewStore: func(t testing.TB) truegreen.StepStore {
		if made, open = made+1, open+1; open > 1 {
			t.Fatal("an earlier store is still open")
		}
		t.Cleanup(func() { open-- })
		return memoryHarness("").NewStore(t)
	}}, truegreen.WithCase("random-sequences"), truegreen.WithSequences(5))
	if err != nil || made != 5 || open != 0 {
		t.Fatalf("%d made, %d open: %v", made, open, err)
	}
}

func TestContractOfAnAdapterThatStoresNothing(t *testing.T) {
	err := truegreen.CheckStoreAdapter(context.Background(), "step-store", []string{"cat"}, truegreen.WithCase("newest-n"))
	if !errors.Is(err, truegreen.ErrRed) {
		t.Fatal(err)
	}
}

func TestContractHistories(t *testing.T) {
	history := []truegreen.HistoryCall{{Ended: 1, IsWrite: true, Written: 7}, {Started: 2, Ended: 3, Read: []int64{7}}}
	truegreen.Require(t, truegreen.CheckLinearizable(truegreen.LogHistory, history))
	history[1].Read = nil
	if err := truegreen.CheckLinearizable(truegreen.LogHistory, history); !errors.Is(err, truegreen.ErrRed) {
		t.Fatal(err)
	}
}
