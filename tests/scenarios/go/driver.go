// Carries out scenarios through the Go binding. See ../README.md.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"example.com/truegreen"
)

var (
	ctx     = context.Background()
	options []truegreen.Option
)

// A step's first failure ends it, by a panic that answer recovers.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func describe[T any](records truegreen.Seq[T], text func(T) string) (all []string) {
	for record, err := range records {
		all = append(all, text(must(record, err)))
	}
	return all
}

func feed(path string) *truegreen.Report {
	writer := must(truegreen.NewReportWriter(options...))
	defer writer.Close()
	for piece := range slices.Chunk(must(os.ReadFile(path)), 7) {
		must(writer.Write(piece))
	}
	return must(writer.Finish())
}

func reportItems(report *truegreen.Report) []string {
	defer report.Close()
	counts := must(report.Counts())
	head := fmt.Sprint(counts.Passed, counts.Failed, counts.Skipped, counts.Flaky, must(report.ProblemCount()))
	return append([]string{head}, describe(report.Tests(), func(test truegreen.Test) string {
		last := must(test.Attempts().Collect())[test.AttemptCount-1]
		subtests := must(last.Subtests().Collect())
		return fmt.Sprintf("%s %s %d %d %d", test.Package, test.Name, test.Outcome, test.AttemptCount, len(subtests))
	})...)
}

func findingsItems(findings *truegreen.Findings) []string {
	subjects := describe(findings.All(), func(f truegreen.Finding) string { return f.Kind + " " + f.Subject })
	return append(one(int(findings.Verdict())), subjects...)
}

func one(value any) []string { return []string{fmt.Sprint(value)} }

func journalStep(words []string) []string {
	journal := must(truegreen.OpenJournal(options...))
	defer journal.Close()
	switch words[0] {
	case "record":
		check(journal.Record(truegreen.Observation{Package: words[1], Test: words[2], Fingerprint: words[3],
			Outcome: truegreen.Outcome(must(strconv.Atoi(words[4])))}))
		return one("ok")
	case "load":
		return describe(must(journal.Load(ctx)).All(), func(o truegreen.Observation) string {
			return fmt.Sprintf("%s %d", o.Test, o.Outcome)
		})
	case "flakes":
		return describe(must(journal.Detect(ctx)).All(), func(f truegreen.Flake) string {
			first := must(f.Evidence().Collect())[0]
			return fmt.Sprintf("%s %s %d %d %s %s", f.Package, f.Test, f.Passes, f.Fails, first.Fingerprint,
				first.Sources[0])
		})
	case "import":
		return one(must(journal.Import(ctx, words[1])).Observations)
	case "export":
		return one(must(journal.Export(ctx, words[1], options...)).Observations)
	}
	return one(must(journal.Compact(ctx)).Observations)
}

func quarantineStep(words []string) []string {
	quarantine := must(truegreen.OpenQuarantine(options...))
	defer quarantine.Close()
	var changed int
	switch words[0] {
	case "contains":
		return one(map[bool]int{true: 1}[must(quarantine.Contains(words[1], words[2]))])
	case "blocked":
		return describe(quarantine.Blocked(), func(b truegreen.Blocked) string {
			return b.Package + " " + strings.Join(b.Tests, " ")
		})
	case "quarantine-add":
		changed = must(quarantine.Add(truegreen.QuarantineEntry{Package: words[1], Test: words[2]}))
	default:
		changed = must(quarantine.Remove(words[1], words[2]))
	}
	check(quarantine.Save())
	return one(changed)
}

func step(words []string) []string {
	switch words[0] {
	case "option":
		options = append(options, must(truegreen.ParseOption(words[1], words[2])))
		return one("ok")
	case "parse":
		return reportItems(must(truegreen.ReadReport(ctx, words[1:], options...)))
	case "feed":
		return reportItems(feed(words[1]))
	case "run":
		return findingsItems(must(truegreen.Run(ctx, words[1:], options...)))
	case "gate":
		gate := must(truegreen.OpenGate(ctx, options...))
		defer gate.Close()
		report := must(truegreen.ReadReport(ctx, words[2:], options...))
		return findingsItems(must(gate.Judge(report, must(strconv.Atoi(words[1])))))
	case "fingerprint":
		return one(must(must(truegreen.TakeFingerprint(ctx, nil, options...)).Of("")))
	case "quarantine-add", "quarantine-remove", "contains", "blocked":
		return quarantineStep(words)
	}
	return journalStep(words)
}

func answer(line string) (text string) {
	defer func() {
		cause := recover()
		var failure *truegreen.Error
		if err, _ := cause.(error); errors.As(err, &failure) {
			text = fmt.Sprint("error ", int(failure.Status))
		} else if cause != nil {
			panic(cause)
		}
	}()
	return strings.Join(step(strings.Split(line, "\t")), ";")
}

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(answer(lines.Text()))
	}
}
