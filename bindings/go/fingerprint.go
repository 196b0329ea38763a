package truegreen

import (
	"context"

	"example.com/truegreen/internal/raw"
)

// Fingerprint names the content of the code and its variant. Only verdicts at one fingerprint can conflict.
type Fingerprint raw.Fingerprint

func (f *Fingerprint) handle() *raw.Fingerprint { return (*raw.Fingerprint)(f) }

// TakeFingerprint takes the fingerprints that [Run] would use for a command, and runs no test. With a nil
// command, they are those of all the tests under no flags.
func TakeFingerprint(ctx context.Context, command []string, options ...Option) (*Fingerprint, error) {
	taken, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Fingerprint, error) {
		return raw.FingerprintTake(command, set, token)
	})
	return (*Fingerprint)(taken), err
}

// Of gives a Go package's own fingerprint, in hex. Any other name, or none, gives the workspace's.
func (f *Fingerprint) Of(pkg string) (string, error) { return raw.FingerprintOf(f.handle(), pkg) }

// Tree gives the hash of the work tree alone, which observations carry too.
func (f *Fingerprint) Tree() (string, error) { return raw.FingerprintTree(f.handle()) }

// Render gives [Text] or [JSON], with every input if it was taken with [WithExplain].
func (f *Fingerprint) Render(format Format) (string, error) {
	return raw.FingerprintRender(f.handle(), int(format))
}

// Close frees the fingerprint.
func (f *Fingerprint) Close() error {
	raw.FingerprintFree(f.handle())
	return nil
}
