package truegreen_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/truegreen"
)

func flaky(test string) []truegreen.Observation {
	return []truegreen.Observation{
		{Package: "p", Test: test, Fingerprint: "code", Outcome: truegreen.Pass},
		{Package: "p", Test: test, Fingerprint: "code", Outcome: truegreen.Fail, Detail: "boom"},
	}
}

func TestObservationsComeBackWholeAcrossBatches(t *testing.T) {
	journal := must(truegreen.OpenJournal(workspace(t)...))
	defer journal.Close()
	var observations []truegreen.Observation
	for i := range 1500 {
		observations = append(observations, truegreen.Observation{Package: "p", Test: fmt.Sprint("Testé", i),
			Fingerprint: "code", Source: "run", Detail: strings.Repeat("x", i), Tree: "tree",
			Time: time.Unix(time.Now().Unix(), 0), Duration: 1500 * time.Microsecond, Outcome: truegreen.Fail})
	}
	is(t, journal.Record(observations...), nil)
	loaded := must(journal.Load(background))
	defer loaded.Close()
	equal(t, must(loaded.All().Collect()), observations)

	seen := 0
	loaded.All()(func(truegreen.Observation, error) bool { seen++; return seen < 3 })
	equal(t, seen, 3)

	file := must(os.Create(fileWith(t, "")))
	defer file.Close()
	equal(t, must(journal.ExportTo(background, file, truegreen.Text)).Observations, 1500)
	equal(t, strings.Count(string(must(os.ReadFile(file.Name()))), "\n"), 1500)
}

func TestANilJournalDoesNothing(t *testing.T) {
	var journal *truegreen.Journal
	is(t, journal.Record(flaky("TestA")...), nil)
	equal(t, must(journal.Compact(background)), truegreen.Totals{})
	is(t, errorOf(journal.Detect(background)), nil)
	is(t, journal.Close(), nil)
}

func TestUseAfterCloseIsAnError(t *testing.T) {
	options := workspace(t)
	journal, quarantine := must(truegreen.OpenJournal(options...)), must(truegreen.NewQuarantine())
	flakes, gate := must(truegreen.DetectFlakes(flaky("TestA"))), must(truegreen.OpenGate(background, options...))
	report := must(truegreen.ReadReport(background, []string{fileWith(t, "1..1\nok 1\n")}))
	flake, test := must(flakes.All().Collect())[0], must(report.Tests().Collect())[0]
	is(t, report.Close(), nil)
	is(t, errorOf(gate.Judge(report, 0)), truegreen.ErrClosed)
	for range 2 {
		is(t, errors.Join(journal.Close(), quarantine.Close(), flakes.Close(), gate.Close()), nil)
	}
	for _, err := range []error{journal.Record(), errorOf(journal.Detect(background)), quarantine.Save(),
		errorOf(quarantine.Contains("p", "t")), errorOf(flakes.Count()), errorOf(flake.Evidence().Collect()),
		errorOf(gate.Excuses("p", "t")), errorOf(report.Counts()), errorOf(test.Attempts().Collect())} {
		is(t, err, truegreen.ErrClosed)
	}
}

func TestCloseMayRaceWithCalls(t *testing.T) {
	journal, quarantine := must(truegreen.OpenJournal(workspace(t)...)), must(truegreen.NewQuarantine())
	var started, ended sync.WaitGroup
	failures := make([]error, 8)
	for i := range failures {
		started.Add(1)
		ended.Add(1)
		go func() {
			defer ended.Done()
			for round := 0; failures[i] == nil; round++ {
				name := fmt.Sprint("Test", i, "_", round)
				failures[i] = errors.Join(journal.Record(flaky(name)...), errorOf(quarantine.Entries().Collect()),
					errorOf(quarantine.Add(truegreen.QuarantineEntry{Test: name})))
				if round == 0 {
					started.Done()
				}
			}
		}()
	}
	started.Wait()
	journal.Close()
	quarantine.Close()
	ended.Wait()
	for _, err := range failures {
		is(t, err, truegreen.ErrClosed)
	}
}

func TestAFlakeIsRedUntilItIsQuarantined(t *testing.T) {
	options := workspace(t)
	journal := must(truegreen.OpenJournal(options...))
	defer journal.Close()
	is(t, journal.Record(append(flaky("TestB"), flaky("TestA")...)...), nil)
	quarantine := must(truegreen.EditQuarantine(options...))
	defer quarantine.Close()
	entry := truegreen.QuarantineEntry{Package: "p", Test: "TestA", Note: "n", Owner: "o", Ticket: "t",
		Variant: []string{"db=pg", "os=linux"}, Added: time.Unix(1e9, 0), ExpiresAt: time.Unix(4e9, 0)}
	equal(t, must(quarantine.Add(entry)), 1)
	equal(t, must(quarantine.Entries().Collect()), []truegreen.QuarantineEntry{entry})
	is(t, quarantine.Save(), nil)

	err := truegreen.CheckNoFlakes(background, options...)
	is(t, err, truegreen.ErrRed)
	var red *truegreen.FlakesError
	equal(t, errors.As(err, &red) && len(red.Flakes) == 1 && red.Flakes[0].Test == "TestB", true)
	equal(t, must(red.Flakes[0].Evidence().Collect())[0].Detail, "boom")

	must(quarantine.Add(truegreen.QuarantineEntry{Package: "p", Test: "TestB"}))
	is(t, quarantine.Save(), nil)
	truegreen.RequireNoFlakes(t, options...)
	is(t, truegreen.CheckNoFlakes(background, append(options, truegreen.WithNoCache(true))...), truegreen.ErrUnjudged)
}
