// Package checker is the one loop that drives the library's checkers. See truegreen/checker.h.
package checker

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/truegreen/internal/raw"
)

// Call is something that a check asks of the code under test.
type Call struct {
	Lane   int
	Name   string
	Fields []raw.Field
}

// Field gives the first field of that name, or a null one.
func (call Call) Field(name string) raw.Field {
	for _, field := range call.Fields {
		if field.Name == name {
			return field
		}
	}
	return raw.Field{}
}

// Text makes a field of a reply.
func Text(name string, row int, text string) raw.Field {
	return raw.Field{Name: name, Row: row, Text: text, Type: raw.TG_FIELD_TEXT}
}

// Int makes a field of a reply.
func Int(name string, row int, number int64) raw.Field {
	return raw.Field{Name: name, Row: row, Integer: number, Type: raw.TG_FIELD_INT}
}

// ErrUnsupported is the answer to a call that the harness lacks. An error of the code under test is never it.
var ErrUnsupported = errors.New("")

// ErrAnswered says that the library has replied to the call itself.
var ErrAnswered = errors.New("already answered")

// Perform does a call. Lane 0 runs on the goroutine that called Drive, and each other lane on its own.
type Perform func(Call) ([]raw.Field, error)

// Drive runs a checker to its end, and frees it. A panic in any lane is raised on the calling goroutine.
func Drive(ctx context.Context, checker *raw.Checker, perform Perform) (*raw.Findings, error) {
	defer raw.CheckerFree(checker)
	if err := Run(ctx, checker, perform); err != nil {
		return nil, err
	}
	return raw.CheckerFinish(checker)
}

// Run is [Drive] for a caller that finishes and frees the checker itself.
func Run(ctx context.Context, checker *raw.Checker, perform Perform) error {
	return driveLane(ctx, checker, 0, perform)
}

func driveLane(ctx context.Context, checker *raw.Checker, lane int, perform Perform) error {
	for ctx.Err() == nil {
		action, err := raw.CheckerNext(checker, lane)
		if err != nil || action.Kind == raw.TG_ACTION_DONE {
			return err
		}
		switch action.Kind {
		case raw.TG_ACTION_CALL:
			err = answer(ctx, checker, Call{lane, action.Name, action.Fields}, perform)
		case raw.TG_ACTION_WAIT:
			select {
			case <-time.After(time.Duration(action.Milliseconds) * time.Millisecond):
			case <-ctx.Done():
			}
		case raw.TG_ACTION_PARALLEL:
			err = driveLanes(ctx, checker, action.Lanes, perform)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(raw.Status(raw.TG_ERROR_CANCELLED), ctx.Err())
}

func answer(ctx context.Context, checker *raw.Checker, call Call, perform Perform) error {
	fields, err := perform(call)
	switch {
	case ctx.Err() != nil:
		return nil // whatever happened is not the fault of the code under test
	case errors.Is(err, ErrAnswered):
		return nil
	case err == nil:
		return raw.CheckerReply(checker, call.Lane, raw.TG_REPLY_OK, "", fields)
	case errors.Is(err, ErrUnsupported):
		return raw.CheckerReply(checker, call.Lane, raw.TG_REPLY_UNSUPPORTED, err.Error(), fields)
	}
	return raw.CheckerReply(checker, call.Lane, raw.TG_REPLY_ERROR, err.Error(), fields)
}

func driveLanes(ctx context.Context, checker *raw.Checker, count int, perform Perform) error {
	errs, panics := make([]error, count), make([]any, count)
	var ready, done sync.WaitGroup
	ready.Add(count)
	done.Add(count)
	for i := range count {
		go func() {
			defer done.Done()
			defer func() { panics[i] = recover() }()
			// The lanes start together, so that their first calls can race.
			ready.Done()
			ready.Wait()
			errs[i] = driveLane(ctx, checker, i+1, perform)
		}()
	}
	done.Wait()
	for _, value := range panics {
		if value != nil {
			panic(value)
		}
	}
	return errors.Join(errs...)
}
