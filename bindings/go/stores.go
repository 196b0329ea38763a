package truegreen

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"example.com/truegreen/internal/checker"
	"example.com/truegreen/internal/raw"
)

// Step is one entry in a session's history.
type Step struct {
	SessionID        string
	Index            int64  // it may repeat
	Type             string // "user", "execute_js", "execute_js_result", "response", "error" or "summary"
	Content          string
	ToolArgs         json.RawMessage // nil for none
	Duration         time.Duration   // whole milliseconds
	PromptTokens     int64
	CompletionTokens int64
	CreatedAt        time.Time // a store may set it itself
}

// StepStore is a log of steps for each session. What it returns belongs to the caller.
type StepStore interface {
	Append(ctx context.Context, step Step) error
	// LastN gives the newest n steps, oldest first.
	LastN(ctx context.Context, sessionID string, n int) ([]Step, error)
}

// StepStoreHarness makes the stores to check. Only NewStore is required.
type StepStoreHarness struct {
	// NewStore gives a fresh, empty store. What it passes to t.Cleanup runs before the next one is made.
	NewStore func(t testing.TB) StepStore
	// EnsureSession is called once for each session, before its first append.
	EnsureSession func(ctx context.Context, store StepStore, sessionID string) error
	// Reopen closes a store, and gives another on the same data.
	Reopen func(ctx context.Context, store StepStore) (StepStore, error)
}

// StepStoreContract holds a step store to its promises, with a subtest for each case.
func StepStoreContract(t *testing.T, h StepStoreHarness, options ...Option) {
	t.Helper()
	h.common().runSubtests(t, options)
}

// CheckStepStore is [StepStoreContract] as one check.
func CheckStepStore(t testing.TB, h StepStoreHarness, options ...Option) error {
	return check(h.common().run(t, options))
}

func (h StepStoreHarness) common() harness[StepStore] {
	return harness[StepStore]{"step-store", h.NewStore, h.Reopen, h.perform}
}

func (h StepStoreHarness) perform(ctx context.Context, store StepStore, call checker.Call,
	returned *results) (fields []raw.Field, err error) {
	session := call.Field("session").Text
	switch {
	case call.Name == "ensure_session" && h.EnsureSession == nil:
		return nil, checker.ErrUnsupported
	case call.Name == "ensure_session":
		return nil, h.EnsureSession(ctx, store, session)
	case call.Name == "append":
		created, _ := time.Parse(time.RFC3339, call.Field("created_at").Text)
		return nil, store.Append(ctx, Step{session, call.Field("index").Integer, call.Field("type").Text,
			call.Field("content").Text, jsonOf(call.Field("tool_args")), durationOf(call),
			call.Field("prompt_tokens").Integer, call.Field("completion_tokens").Integer, created})
	}
	returned.steps, err = store.LastN(ctx, session, int(call.Field("n").Integer))
	for row, step := range returned.steps {
		fields = append(fields,
			checker.Text("session", row, step.SessionID),
			checker.Int("index", row, step.Index),
			checker.Text("type", row, step.Type),
			checker.Text("content", row, step.Content),
			returned.json("tool_args", row, step.ToolArgs),
			checker.Int("duration_ms", row, step.Duration.Round(time.Millisecond).Milliseconds()),
			checker.Int("prompt_tokens", row, step.PromptTokens),
			checker.Int("completion_tokens", row, step.CompletionTokens))
	}
	return fields, err
}

func durationOf(call checker.Call) time.Duration {
	return time.Duration(call.Field("duration_ms").Integer) * time.Millisecond
}

// SessionSummary is how a session ended.
type SessionSummary struct {
	Status           string
	PromptTokens     int64
	CompletionTokens int64
	StepCount        int64
	Duration         time.Duration
	BytesCarried     int64
}

// SessionStore holds the latest data of each session. What it returns belongs to the caller.
type SessionStore interface {
	// Get gives nil for an unknown session, and does not create it.
	Get(ctx context.Context, sessionID string) (json.RawMessage, error)
	Exists(ctx context.Context, sessionID string) (bool, error)
	// UpdateData creates the session if need be, and replaces its data whole. The data may be nil.
	UpdateData(ctx context.Context, sessionID string, data json.RawMessage) error
	Finalize(ctx context.Context, sessionID string, summary SessionSummary) error
}

// SessionStoreHarness makes the stores to check, as a [StepStoreHarness] does.
type SessionStoreHarness struct {
	NewStore func(t testing.TB) SessionStore
	Reopen   func(ctx context.Context, store SessionStore) (SessionStore, error)
}

// SessionStoreContract holds a session store to its promises, with a subtest for each case.
func SessionStoreContract(t *testing.T, h SessionStoreHarness, options ...Option) {
	t.Helper()
	h.common().runSubtests(t, options)
}

// CheckSessionStore is [SessionStoreContract] as one check.
func CheckSessionStore(t testing.TB, h SessionStoreHarness, options ...Option) error {
	return check(h.common().run(t, options))
}

func (h SessionStoreHarness) common() harness[SessionStore] {
	return harness[SessionStore]{"session-store", h.NewStore, h.Reopen, h.perform}
}

func (SessionStoreHarness) perform(ctx context.Context, store SessionStore, call checker.Call,
	returned *results) ([]raw.Field, error) {
	session := call.Field("session").Text
	switch call.Name {
	case "get":
		data, err := store.Get(ctx, session)
		return []raw.Field{returned.json("data", 0, data)}, err
	case "exists":
		exists, err := store.Exists(ctx, session)
		if !exists {
			return nil, err
		}
		return []raw.Field{checker.Int("exists", 0, 1)}, err
	case "update_data":
		return nil, store.UpdateData(ctx, session, jsonOf(call.Field("data")))
	}
	return nil, store.Finalize(ctx, session, SessionSummary{call.Field("status").Text,
		call.Field("prompt_tokens").Integer, call.Field("completion_tokens").Integer,
		call.Field("step_count").Integer, durationOf(call), call.Field("bytes_carried").Integer})
}

// RequireStepStore fails the test unless CheckStepStore passes.
func RequireStepStore(t testing.TB, h StepStoreHarness, options ...Option) {
	t.Helper()
	Require(t, CheckStepStore(t, h, options...))
}

// RequireSessionStore fails the test unless CheckSessionStore passes.
func RequireSessionStore(t testing.TB, h SessionStoreHarness, options ...Option) {
	t.Helper()
	Require(t, CheckSessionStore(t, h, options...))
}
