// Package truegreen tells whether a green build can be believed.
//
// A test package adopts the journal and the quarantine in one line:
//
//	func TestMain(m *testing.M) { os.Exit(truegreen.Main(m)) }
//
// Each check comes as CheckX, which returns nil only for a green verdict, and as RequireX, which fails a test.
//
// Every type is safe for concurrent use. Close may be called twice, and waits for calls in progress; a later
// call returns [ErrClosed]. Without cgo, off Linux or with the build tag notruegreen, the package still
// compiles, and its calls return [ErrUnavailable].
package truegreen

import "example.com/truegreen/internal/raw"

// Error is a call that failed. Its Message names the file and the cause, and its Status is one of the Err
// constants, which [errors.Is] matches.
type Error = raw.Error

// The kinds of failure.
const (
	ErrArgument    raw.Status = raw.TG_ERROR_ARGUMENT    // a missing value, or one out of range
	ErrMemory      raw.Status = raw.TG_ERROR_MEMORY      // an allocation failed
	ErrNotFound    raw.Status = raw.TG_ERROR_NOT_FOUND   // no such file or program; also fs.ErrNotExist
	ErrIO          raw.Status = raw.TG_ERROR_IO          // a file or a child process failed
	ErrFormat      raw.Status = raw.TG_ERROR_FORMAT      // input that does not parse
	ErrLimit       raw.Status = raw.TG_ERROR_LIMIT       // input past a documented limit
	ErrCancelled   raw.Status = raw.TG_ERROR_CANCELLED   // the context ended; also the context's own error
	ErrUnsupported raw.Status = raw.TG_ERROR_UNSUPPORTED // not in this build of the library
	ErrInternal    raw.Status = raw.TG_ERROR_INTERNAL    // a bug in the library
)

var (
	// ErrClosed is a call on something that was closed.
	ErrClosed = raw.ErrClosed
	// ErrUnavailable is any call in a build without the library.
	ErrUnavailable = raw.ErrUnavailable
)

// Format is a way to render a result. Each Render method lists those that it takes.
type Format int

// The formats.
const (
	Text     Format = raw.TG_FORMAT_TEXT
	JSON     Format = raw.TG_FORMAT_JSON
	Markdown Format = raw.TG_FORMAT_MARKDOWN
	JUnit    Format = raw.TG_FORMAT_JUNIT
)

func (format Format) String() string { return raw.FormatNames.Of(int(format)) }

// Outcome is how one attempt at a test ended. Its zero value is not valid.
type Outcome int

// The outcomes.
const (
	Pass    Outcome = raw.TG_OUTCOME_PASS
	Fail    Outcome = raw.TG_OUTCOME_FAIL
	Timeout Outcome = raw.TG_OUTCOME_TIMEOUT
	Skip    Outcome = raw.TG_OUTCOME_SKIP
)

func (outcome Outcome) String() string { return raw.OutcomeNames.Of(int(outcome)) }

// Version is that of the library that is running, as "MAJOR.MINOR.PATCH". It is empty without the library.
func Version() string {
	version, _ := raw.Version()
	return version
}

// VersionNumber is [Version] as 1000000*major + 1000*minor + patch.
func VersionNumber() int {
	number, _ := raw.VersionNumber()
	return int(number)
}
