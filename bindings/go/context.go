package truegreen

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/truegreen/internal/raw"
)

// Progress shows another goroutine how far a long call has come. Its zero value is ready for use.
type Progress struct {
	token    atomic.Pointer[raw.Cancel]
	finished atomic.Uint64
}

type progressKey struct{}

// Track returns a context whose calls report to p.
func (p *Progress) Track(ctx context.Context) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// Bytes is how much the latest call has read of reports, journals, files and runner output.
func (p *Progress) Bytes() uint64 {
	if bytes, err := raw.CancelProgress(p.token.Load()); err == nil {
		return bytes
	}
	return p.finished.Load()
}

// watch gives a token that is cancelled when ctx ends. Call release once nothing uses it.
func watch(ctx context.Context) (token *raw.Cancel, release func(), err error) {
	// A call that is long enough to need one reads more than go test can be told of.
	preventCaching()
	if token, err = raw.CancelNew(); err != nil {
		return nil, nil, err
	}
	if ctx.Err() != nil {
		raw.CancelFree(token)
		return nil, nil, explain(ctx, ErrCancelled)
	}
	progress, _ := ctx.Value(progressKey{}).(*Progress)
	if progress != nil {
		progress.token.Store(token)
	}
	stop := context.AfterFunc(ctx, func() { raw.CancelRequest(token, 0) })
	return token, func() {
		stop()
		if bytes, err := raw.CancelProgress(token); err == nil && progress != nil {
			progress.finished.Store(bytes)
		}
		raw.CancelFree(token)
	}, nil
}

// explain makes a cancelled call's error match the context's too.
func explain(ctx context.Context, err error) error {
	if errors.Is(err, ErrCancelled) && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", err, ctx.Err())
	}
	return err
}

// withContext makes a call that takes a token, and perhaps options.
func withContext[T any](ctx context.Context, options []Option,
	call func(*raw.Options, *raw.Cancel) (T, error)) (none T, err error) {
	token, release, err := watch(ctx)
	if err != nil {
		return none, err
	}
	defer release()
	result, err := withOptions(options, func(set *raw.Options) (T, error) { return call(set, token) })
	return result, explain(ctx, err)
}
