package truegreen

import (
	"context"
	"encoding/json"
	"fmt"
)

// FlakesError is a failed [CheckNoFlakes]. It matches [ErrRed].
type FlakesError struct {
	Flakes []Flake // those outside the quarantine
	text   string
}

func (e *FlakesError) Error() string {
	return fmt.Sprintf("truegreen: flakes outside the quarantine: %d\n%s", len(e.Flakes), e.text)
}

// Unwrap gives [ErrRed].
func (e *FlakesError) Unwrap() error { return ErrRed }

// CheckNoFlakes returns a [*FlakesError] if the journal shows a test that `truegreen flakes` lists as flaky:
// neither quarantined nor merely suspected. With no journal, under [WithNoCache], it is unjudged.
func CheckNoFlakes(ctx context.Context, options ...Option) error {
	journal, err := OpenJournal(options...)
	if err != nil {
		return err
	}
	if journal == nil {
		return check(UnjudgedFindings("there is no journal to look for flakes in, because of the option no-cache"))
	}
	defer journal.Close()
	quarantine, err := OpenQuarantine(options...)
	if err != nil {
		return err
	}
	defer quarantine.Close()
	// The error's flakes give their evidence, so the garbage collector frees these.
	flakes, err := journal.Detect(ctx)
	if err != nil {
		return err
	}
	return flakes.outside(quarantine)
}

// RequireNoFlakes stops the test unless [CheckNoFlakes] passes.
func RequireNoFlakes(t TB, options ...Option) {
	t.Helper()
	Require(t, CheckNoFlakes(context.Background(), options...))
}

func (f *Flakes) outside(quarantine *Quarantine) error {
	// Only the rendering says which flakes the quarantine covers under any variant.
	rendered, err := f.Render(JSON, quarantine)
	if err != nil {
		return err
	}
	var marked struct{ Flakes []struct{ Quarantined bool } }
	if err := json.Unmarshal([]byte(rendered), &marked); err != nil {
		return err
	}
	all, err := f.All().Collect()
	if err != nil {
		return err
	}
	failure := new(FlakesError)
	for i, flake := range all {
		if !flake.Suspected && !marked.Flakes[i].Quarantined {
			failure.Flakes = append(failure.Flakes, flake)
		}
	}
	if len(failure.Flakes) == 0 {
		return nil
	}
	if failure.text, err = f.Render(Text, quarantine); err != nil {
		return err
	}
	return failure
}
