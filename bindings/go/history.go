package truegreen

import (
	"math"

	"example.com/truegreen/internal/raw"
)

// HistoryKind is what a history is of.
type HistoryKind int

// The kinds of history.
const (
	LogHistory      HistoryKind = raw.TG_HISTORY_LOG      // a read gives the newest values, oldest first
	RegisterHistory HistoryKind = raw.TG_HISTORY_REGISTER // a read gives the latest value, or none
)

// NeverEnded is the end of a write that failed, and so may or may not have taken effect.
const NeverEnded = math.MaxInt64

// HistoryCall is one write or read. No two writes may have the same value.
type HistoryCall struct {
	Started, Ended int64
	IsWrite        bool
	Written        int64
	Read           []int64
	Limit          int // how many values a read of a log asked for; 0 for all
}

// CheckLinearizable checks a history of one object. That of a log must end with a read of the whole log.
func CheckLinearizable(kind HistoryKind, history []HistoryCall) error {
	calls := make([]raw.HistoryCall, len(history))
	for i, call := range history {
		calls[i] = raw.HistoryCall{Started: call.Started, Ended: call.Ended, IsWrite: call.IsWrite,
			Written: call.Written, Read: call.Read, Limit: call.Limit}
	}
	findings, err := raw.HistoryCheck(int(kind), calls)
	return check((*Findings)(findings), err)
}

// RequireLinearizable fails the test unless CheckLinearizable passes.
func RequireLinearizable(t TB, kind HistoryKind, history []HistoryCall) {
	t.Helper()
	Require(t, CheckLinearizable(kind, history))
}
