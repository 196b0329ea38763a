// Does the work of ../bindings_client.c through the Go binding.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"

	"example.com/truegreen"
)

const names, batchSize = 1000, 10000

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func countFlakes(count int) int {
	var packages, tests [names]string
	for i := range names {
		packages[i] = fmt.Sprint("example.com/shop/internal/service", i)
		tests[i] = fmt.Sprint("TestCheckoutKeepsItsTotal/case_", i)
	}
	journal := must(truegreen.OpenJournal())
	defer journal.Close()
	batch := make([]truegreen.Observation, batchSize)
	for done := 0; done < count; done += batchSize {
		for i := range batch {
			index := done + i
			batch[i] = truegreen.Observation{Package: packages[index/names/2%names], Test: tests[index%names],
				Fingerprint: "0123456789abcdef0123456789abcdef", Outcome: truegreen.Pass}
			if index%100000 == 0 {
				batch[i].Outcome = truegreen.Fail
			}
		}
		must(0, journal.Record(batch...))
	}
	flakes := must(journal.Detect(context.Background()))
	defer flakes.Close()
	return must(flakes.Count())
}

func measureFailures(path string) (bytes int) {
	report := must(truegreen.ReadReport(context.Background(), []string{path}))
	defer report.Close()
	for test, err := range report.Tests() {
		if must(test, err).Outcome == truegreen.Fail {
			bytes += len(test.Name)
		}
	}
	return bytes
}

func main() {
	if os.Args[1] == "journal" {
		fmt.Println(countFlakes(must(strconv.Atoi(os.Args[2]))))
	} else {
		fmt.Println(measureFailures(os.Args[2]))
	}
}
