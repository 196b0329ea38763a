package truegreen_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"example.com/truegreen"
)

var background = context.Background()

// workspace gives the options for an empty workspace with a cache of its own.
func workspace(t *testing.T, more ...truegreen.Option) []truegreen.Option {
	t.Helper()
	if truegreen.Version() == "" {
		t.Skip("this build has no library")
	}
	return append(more, truegreen.WithDirectory(t.TempDir()), truegreen.WithCacheDir(t.TempDir()))
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	is(t, os.WriteFile(path, []byte(text), 0o600), nil)
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func is(t *testing.T, err error, targets ...error) {
	t.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			t.Fatalf("got the error %v, want %v", err, target)
		}
	}
}

// spy notes how a Require function ended.
type spy struct{ ended, text string }

func (s *spy) Helper()                           {}
func (s *spy) Logf(format string, args ...any)   { *s = spy{"log", fmt.Sprintf(format, args...)} }
func (s *spy) Skipf(format string, args ...any)  { *s = spy{"skip", fmt.Sprintf(format, args...)} }
func (s *spy) Fatalf(format string, args ...any) { *s = spy{"fatal", fmt.Sprintf(format, args...)} }

func ending(require func(truegreen.TB)) string {
	s := new(spy)
	require(s)
	return s.ended
}
