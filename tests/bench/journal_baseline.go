// The plain way to keep a flake journal in Go: encoding/json and a map.
//
//	journal_baseline record FILE COUNT
//	journal_baseline detect FILE
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
)

type observation struct {
	Package     string `json:"package"`
	Test        string `json:"test"`
	Fingerprint string `json:"fingerprint"`
	Verdict     string `json:"verdict"`
	Source      string `json:"source"`
	Detail      string `json:"detail,omitempty"`
	Unix        int64  `json:"unix"`
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// record writes the same observations as journal_client.c.
func record(path string, count int) {
	const names = 1000
	var packages, tests, fingerprints [names]string
	for i := range names {
		packages[i] = fmt.Sprintf("example.com/shop/internal/service%d", i)
		tests[i] = fmt.Sprintf("TestCheckoutKeepsItsTotal/case_%d", i)
		fingerprints[i] = fmt.Sprintf("%032x", i*7919)
	}
	file, err := os.Create(path)
	check(err)
	buffered := bufio.NewWriterSize(file, 256<<10)
	encoder := json.NewEncoder(buffered)
	for i := range count {
		one := observation{packages[i/names%names], tests[i%names], fingerprints[i/names%names], "pass", "run", "", 1800000000}
		if i%100 == 0 {
			one.Verdict, one.Detail = "fail", "    cart_test.go:41: got \"12.50\", want \"12.49\"\n"
		}
		check(encoder.Encode(&one))
	}
	check(buffered.Flush())
	check(file.Close())
	fmt.Println(count)
}

func detect(path string) {
	file, err := os.Open(path)
	check(err)
	type key struct{ pkg, test, fingerprint string }
	type counts struct{ passes, fails int }
	seen := map[key]counts{}
	var observations []observation
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var one observation
		check(json.Unmarshal(lines.Bytes(), &one))
		observations = append(observations, one)
	}
	check(lines.Err())
	for _, one := range observations {
		at := key{one.Package, one.Test, one.Fingerprint}
		sum := seen[at]
		if one.Verdict == "pass" {
			sum.passes++
		} else {
			sum.fails++
		}
		seen[at] = sum
	}
	flaky := map[key]bool{}
	for at, sum := range seen {
		if sum.passes > 0 && sum.fails > 0 {
			flaky[key{pkg: at.pkg, test: at.test}] = true
		}
	}
	fmt.Println(len(flaky))
}

func main() {
	if os.Args[1] == "detect" {
		detect(os.Args[2])
		return
	}
	count, err := strconv.Atoi(os.Args[3])
	check(err)
	record(os.Args[2], count)
}
