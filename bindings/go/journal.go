package truegreen

import (
	"context"
	"os"
	"runtime"
	"time"

	"example.com/truegreen/internal/raw"
)

// Journal keeps the verdicts of a workspace's tests. Any number of processes may use it at once. Every call
// on a nil *Journal succeeds and does nothing: its results are empty.
type Journal raw.Journal

func (j *Journal) handle() *raw.Journal { return (*raw.Journal)(j) }

// OpenJournal opens the workspace's journal. It reads [WithDirectory] and [WithCacheDir], and gives nil under
// [WithNoCache]. Nothing is created until there is something to record.
func OpenJournal(options ...Option) (*Journal, error) {
	journal, err := withOptions(options, raw.JournalOpen)
	return (*Journal)(journal), err
}

// Close frees the journal.
func (j *Journal) Close() error {
	raw.JournalFree(j.handle())
	return nil
}

// Observation is one verdict of one test. Test, Fingerprint and Outcome are required.
type Observation struct {
	Package     string
	Test        string
	Fingerprint string    // names the code and the conditions; verdicts conflict only within one
	Source      string    // what made it, such as "retry"; empty means "run"
	Detail      string    // a failure's output
	Tree        string    // the work tree's hash, if known
	Time        time.Time // kept to the second; zero means now
	Duration    time.Duration
	Outcome     Outcome
}

func rawObservations(observations []Observation) []raw.Observation {
	converted := make([]raw.Observation, len(observations))
	for i, o := range observations {
		converted[i] = raw.Observation{Package: o.Package, Test: o.Test, Fingerprint: o.Fingerprint,
			Source: o.Source, Detail: o.Detail, Tree: o.Tree, UnixTime: toUnix(o.Time),
			Seconds: o.Duration.Seconds(), Outcome: int(o.Outcome)}
	}
	return converted
}

// Record appends all of the observations or none, up to 64 MiB. Once it succeeds they survive any process
// being killed.
func (j *Journal) Record(observations ...Observation) error {
	return j.orNothing(raw.JournalRecord(j.handle(), rawObservations(observations)))
}

// orNothing keeps a nil journal's promise in a build without the library.
func (j *Journal) orNothing(err error) error {
	if j == nil && err == ErrUnavailable {
		return nil
	}
	return err
}

// Totals is what an import, an export or a compaction did.
type Totals struct {
	Observations   uint64 // added, written or kept
	Duplicates     uint64 // not added, because the journal held them
	Skips          uint64 // not added, because they are no evidence
	AgedOut        uint64
	MalformedLines uint64
}

func (j *Journal) totals(ctx context.Context, options []Option,
	call func(*raw.Options, *raw.Cancel) (raw.JournalTotals, error)) (Totals, error) {
	t, err := withContext(ctx, options, call)
	return Totals{t.Observations, t.Duplicates, t.Skips, t.AgedOut, t.MalformedLines}, j.orNothing(err)
}

// Import adds a file of JSON lines, less what the journal holds already.
func (j *Journal) Import(ctx context.Context, path string) (Totals, error) {
	return j.totals(ctx, nil, func(_ *raw.Options, token *raw.Cancel) (raw.JournalTotals, error) {
		return raw.JournalImport(j.handle(), path, token)
	})
}

// Export replaces the file, atomically, with one JSON line for each observation. Failure output is left out
// without [WithDetails].
func (j *Journal) Export(ctx context.Context, path string, options ...Option) (Totals, error) {
	return j.totals(ctx, options, func(set *raw.Options, token *raw.Cancel) (raw.JournalTotals, error) {
		return raw.JournalExport(j.handle(), set, path, token)
	})
}

// ExportTo writes to an open file or pipe: the lines for [Text], or one document for [JSON].
func (j *Journal) ExportTo(ctx context.Context, file *os.File, format Format, options ...Option) (Totals, error) {
	defer runtime.KeepAlive(file)
	return j.totals(ctx, options, func(set *raw.Options, token *raw.Cancel) (raw.JournalTotals, error) {
		return raw.JournalExportFD(j.handle(), set, int(file.Fd()), int(format), token)
	})
}

// Compact merges repeated observations, and drops malformed lines and old fingerprints that have no conflict.
func (j *Journal) Compact(ctx context.Context) (Totals, error) {
	return j.totals(ctx, nil, func(_ *raw.Options, token *raw.Cancel) (raw.JournalTotals, error) {
		return raw.JournalCompact(j.handle(), token)
	})
}

// Observations is a journal's content at one moment. It outlives the [Journal].
type Observations raw.Observations

func (o *Observations) handle() *raw.Observations { return (*raw.Observations)(o) }

// Load reads the journal.
func (j *Journal) Load(ctx context.Context) (*Observations, error) {
	loaded, err := withContext(ctx, nil, func(_ *raw.Options, token *raw.Cancel) (*raw.Observations, error) {
		return raw.JournalLoad(j.handle(), token)
	})
	return (*Observations)(loaded), j.orNothing(err)
}

// Count is the number of observations.
func (o *Observations) Count() (int, error) { return raw.ObservationsCount(o.handle()) }

// MalformedLines is the number of lines that were skipped.
func (o *Observations) MalformedLines() (uint64, error) {
	return raw.ObservationsMalformedLines(o.handle())
}

// All gives the observations.
func (o *Observations) All() Seq[Observation] {
	return records(o.handle(), raw.ObservationsGet, func(_ int, r *raw.Observation) Observation {
		return Observation{r.Package, r.Test, r.Fingerprint, r.Source, r.Detail, r.Tree, fromUnix(r.UnixTime),
			fromSeconds(r.Seconds), Outcome(r.Outcome)}
	})
}

// Close frees the observations.
func (o *Observations) Close() error {
	raw.ObservationsFree(o.handle())
	return nil
}

// Flakes are the tests that both passed and failed at one fingerprint. They outlive the [Journal].
type Flakes raw.Flakes

func (f *Flakes) handle() *raw.Flakes { return (*raw.Flakes)(f) }

// Detect finds the journal's flakes.
func (j *Journal) Detect(ctx context.Context) (*Flakes, error) {
	flakes, err := withContext(ctx, nil, func(_ *raw.Options, token *raw.Cancel) (*raw.Flakes, error) {
		return raw.JournalDetectCancellable(j.handle(), token)
	})
	return (*Flakes)(flakes), j.orNothing(err)
}

// DetectFlakes finds the flakes among observations in memory.
func DetectFlakes(observations []Observation) (*Flakes, error) {
	flakes, err := raw.FlakesDetect(rawObservations(observations))
	return (*Flakes)(flakes), err
}

// Flake is a flaky test. Its totals are over its evidence.
type Flake struct {
	Package       string
	Test          string
	EvidenceCount int
	Passes        int64
	Fails         int64
	Suspected     bool // all of its evidence is

	flakes *raw.Flakes
	index  int
}

// Count is the number of flakes.
func (f *Flakes) Count() (int, error) { return raw.FlakesCount(f.handle()) }

// MalformedLines is the number of the journal's lines that were skipped.
func (f *Flakes) MalformedLines() (uint64, error) { return raw.FlakesMalformedLines(f.handle()) }

// All gives the flakes, by package and test.
func (f *Flakes) All() Seq[Flake] {
	return records(f.handle(), raw.FlakesGet, func(index int, r *raw.Flake) Flake {
		return Flake{r.Package, r.Test, r.EvidenceCount, r.Passes, r.Fails, r.Suspected, f.handle(), index}
	})
}

// Evidence is what was seen of a test at one fingerprint where it both passed and failed.
type Evidence struct {
	Fingerprint string
	Detail      string // of the latest failure that had any; it can hold secrets
	Sources     []string
	Passes      int64
	Fails       int64
	First       time.Time
	Last        time.Time
	Suspected   bool // every observation names a tree, and no tree saw both a pass and a failure
}

// Evidence gives the flake's evidence by fingerprint, while its [Flakes] are open.
func (f Flake) Evidence() Seq[Evidence] {
	get := func(first int, out []raw.Evidence) (int, error) {
		return raw.FlakesEvidence(f.flakes, f.index, first, out)
	}
	return batches(get, func(_ int, r *raw.Evidence) Evidence {
		return Evidence{r.Fingerprint, r.Detail, r.Sources, r.Passes, r.Fails, fromUnix(r.FirstUnix),
			fromUnix(r.LastUnix), r.Suspected}
	})
}

// Render gives [Text], or [JSON], which includes each detail. It marks the flakes that quarantine covers,
// which may be nil.
func (f *Flakes) Render(format Format, quarantine *Quarantine) (string, error) {
	return raw.FlakesRender(f.handle(), quarantine.handle(), int(format))
}

// Close frees the flakes.
func (f *Flakes) Close() error {
	raw.FlakesFree(f.handle())
	return nil
}
