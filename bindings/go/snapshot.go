package truegreen

import (
	"context"

	"example.com/truegreen/internal/raw"
)

// Collector gives the items of a domain of your own, by name. Its error makes the findings unjudged.
type Collector func() (map[string]string, error)

func (collect Collector) items() (items []raw.StateItem, failure string) {
	values, err := collect()
	if err != nil {
		return nil, "the collector failed: " + err.Error()
	}
	for name, value := range values {
		items = append(items, raw.StateItem{Name: name, Value: value})
	}
	return items, ""
}

// Snapshot is the state of the machine at one moment.
type Snapshot raw.Snapshot

func (s *Snapshot) handle() *raw.Snapshot { return (*raw.Snapshot)(s) }

// TakeSnapshot looks at the machine. If earlier is not nil, it does so in that snapshot's scope.
func TakeSnapshot(ctx context.Context, earlier *Snapshot, options ...Option) (*Snapshot, error) {
	snapshot, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Snapshot, error) {
		return raw.SnapshotTake(earlier.handle(), set, token)
	})
	return (*Snapshot)(snapshot), err
}

// LoadSnapshot reads the newest snapshot of this name, or this file.
func LoadSnapshot(nameOrFile string, options ...Option) (*Snapshot, error) {
	snapshot, err := withOptions(options, func(set *raw.Options) (*raw.Snapshot, error) {
		return raw.SnapshotLoad(nameOrFile, set)
	})
	return (*Snapshot)(snapshot), err
}

// ListSnapshots gives a note for each stored snapshot, oldest first: its Subject is the name, and its Message
// the file.
func ListSnapshots(options ...Option) (*Findings, error) {
	findings, err := withOptions(options, raw.SnapshotList)
	return (*Findings)(findings), err
}

// DeleteSnapshot deletes every stored snapshot of this name.
func DeleteSnapshot(name string, options ...Option) error {
	_, err := withOptions(options, func(set *raw.Options) (any, error) { return nil, raw.SnapshotDelete(name, set) })
	return err
}

// AddDomain adds a domain of your own, collected now.
func (s *Snapshot) AddDomain(name string, collect Collector) error {
	items, failure := collect.items()
	return raw.SnapshotSupply(s.handle(), name, items, failure)
}

// Save stores it. The findings' field "file" says where, and they are unjudged if a domain is missing.
func (s *Snapshot) Save(name string, options ...Option) (*Findings, error) {
	findings, err := withOptions(options, func(set *raw.Options) (*raw.Findings, error) {
		return raw.SnapshotSave(s.handle(), name, set)
	})
	return (*Findings)(findings), err
}

// Diff is red for any change between s and later.
func (s *Snapshot) Diff(later *Snapshot, options ...Option) (*Findings, error) {
	findings, err := withOptions(options, func(set *raw.Options) (*raw.Findings, error) {
		return raw.SnapshotDiff(s.handle(), later.handle(), set)
	})
	return (*Findings)(findings), err
}

// Close frees the snapshot.
func (s *Snapshot) Close() error {
	raw.SnapshotFree(s.handle())
	return nil
}

func diffWithMachine(ctx context.Context, earlier *Snapshot, options []Option) (*Findings, error) {
	later, err := TakeSnapshot(ctx, earlier, options...)
	if err != nil {
		return nil, err
	}
	defer later.Close()
	return earlier.Diff(later, options...)
}

// CheckSnapshot compares the machine with an earlier snapshot.
func CheckSnapshot(ctx context.Context, earlier *Snapshot, options ...Option) error {
	return check(diffWithMachine(ctx, earlier, options))
}

// RequireSnapshot stops the test unless [CheckSnapshot] passes.
func RequireSnapshot(t TB, earlier *Snapshot, options ...Option) {
	t.Helper()
	findings, err := diffWithMachine(context.Background(), earlier, options)
	require(t, findings, err)
}

// RunGuarded runs a command, with no shell. It is red if the command fails, or leaves the machine changed.
func RunGuarded(ctx context.Context, command []string, options ...Option) (*Findings, error) {
	findings, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
		return raw.GuardRun(command, set, token)
	})
	return (*Findings)(findings), err
}

// CheckGuarded is [RunGuarded] as a check.
func CheckGuarded(ctx context.Context, command []string, options ...Option) error {
	return check(RunGuarded(ctx, command, options...))
}

// RequireGuarded stops the test unless [RunGuarded] is green.
func RequireGuarded(t TB, command []string, options ...Option) {
	t.Helper()
	findings, err := RunGuarded(context.Background(), command, options...)
	require(t, findings, err)
}
