package truegreen

import (
	"time"

	"example.com/truegreen/internal/raw"
)

// Quarantine lists the tests whose failures a team has agreed to excuse. A missing file is an empty list; one
// that does not parse is [ErrFormat].
type Quarantine raw.Quarantine

func (q *Quarantine) handle() *raw.Quarantine { return (*raw.Quarantine)(q) }

// NewQuarantine makes an empty quarantine, with no file.
func NewQuarantine() (*Quarantine, error) {
	quarantine, err := raw.QuarantineNew()
	return (*Quarantine)(quarantine), err
}

// LoadQuarantine reads a file.
func LoadQuarantine(path string) (*Quarantine, error) {
	noteFiles(path)
	quarantine, err := raw.QuarantineLoad(path)
	return (*Quarantine)(quarantine), err
}

// OpenQuarantine reads the workspace's own file, under [WithDirectory] and [WithQuarantine].
func OpenQuarantine(options ...Option) (*Quarantine, error) {
	return openQuarantine(raw.QuarantineOpen, options)
}

// EditQuarantine opens the workspace's file to change and save it. Until it is closed, every other editor
// waits, in this process too.
func EditQuarantine(options ...Option) (*Quarantine, error) {
	return openQuarantine(raw.QuarantineEdit, options)
}

func openQuarantine(open func(*raw.Options) (*raw.Quarantine, error), options []Option) (*Quarantine, error) {
	quarantine, err := withOptions(options, open)
	if err != nil {
		preventCaching()
		return nil, err
	}
	noteFiles(quarantineInputs((*Quarantine)(quarantine), options)...)
	return (*Quarantine)(quarantine), nil
}

// Close frees the quarantine, without saving it.
func (q *Quarantine) Close() error {
	raw.QuarantineFree(q.handle())
	return nil
}

// Path is the absolute path that it was loaded from, whether or not a file is there.
func (q *Quarantine) Path() (string, error) { return raw.QuarantinePath(q.handle()) }

// Save writes it, atomically, to [Quarantine.Path].
func (q *Quarantine) Save() error { return q.SaveAs("") }

// SaveAs writes it, atomically, to another file.
func (q *Quarantine) SaveAs(path string) error { return raw.QuarantineSave(q.handle(), path) }

// QuarantineEntry excuses one test. Only Test is required.
type QuarantineEntry struct {
	Package   string
	Test      string // a test with all its subtests, or one subtest, as "TestTable/case"
	Note      string
	Owner     string
	Ticket    string
	Variant   []string  // as KEY=VALUE; the entry applies only to runs that have all of these labels
	Added     time.Time // when adding, zero means now
	ExpiresAt time.Time // zero for none
	Expires   string    // when adding, in place of ExpiresAt: "14d", "2030-01-31" or "never"
}

// Add adds all of the entries or none, and says how many were new. An entry that is there already takes the
// fields that are not empty.
func (q *Quarantine) Add(entries ...QuarantineEntry) (added int, err error) {
	converted := make([]raw.QuarantineEntry, len(entries))
	for i, e := range entries {
		converted[i] = raw.QuarantineEntry{Package: e.Package, Test: e.Test, Note: e.Note, Owner: e.Owner,
			Ticket: e.Ticket, Variant: e.Variant, AddedUnix: toUnix(e.Added), ExpiresUnix: toUnix(e.ExpiresAt),
			Expires: e.Expires}
	}
	return raw.QuarantineAdd(q.handle(), converted)
}

// Remove removes the entries that name exactly this test, and says how many there were.
func (q *Quarantine) Remove(pkg, test string) (removed int, err error) {
	return raw.QuarantineRemove(q.handle(), pkg, test)
}

// Contains says whether an unexpired entry covers this test, or one that it is a subtest of, in a run with
// these KEY=VALUE labels.
func (q *Quarantine) Contains(pkg, test string, labels ...string) (bool, error) {
	return raw.QuarantineContains(q.handle(), pkg, test, labels)
}

// Count is the number of [Quarantine.Entries].
func (q *Quarantine) Count() (int, error) { return raw.QuarantineLength(q.handle()) }

// Entries gives the entries, expired ones too, by package and test.
func (q *Quarantine) Entries() Seq[QuarantineEntry] {
	return records(q.handle(), raw.QuarantineEntries, func(_ int, r *raw.QuarantineEntry) QuarantineEntry {
		return QuarantineEntry{r.Package, r.Test, r.Note, r.Owner, r.Ticket, r.Variant, fromUnix(r.AddedUnix),
			fromUnix(r.ExpiresUnix), r.Expires}
	})
}

// Blocked is the tests of one package that a mutation tester should exclude.
type Blocked struct {
	Package string
	Tests   []string // sorted
}

// Blocked gives the unexpired tests of every variant, by package.
func (q *Quarantine) Blocked() Seq[Blocked] {
	return records(q.handle(), raw.QuarantineBlocked, func(_ int, r *raw.Blocked) Blocked {
		return Blocked{r.Package, r.Tests}
	})
}

// Render gives the quarantine as [Text] or [JSON].
func (q *Quarantine) Render(format Format) (string, error) {
	return raw.QuarantineRender(q.handle(), int(format))
}
