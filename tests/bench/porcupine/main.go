// Prints a letter for each history on standard input: y if Porcupine finds it linearizable, n if not, and ?
// if it ran out of time. ../linearizability.py gives the format.
package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

const register = 2

type call struct{ Started, Ended, Written, Limit, ReadCount int64 }

// A state shares its older values with the state before it, so that a step does not copy the log.
type state struct {
	value int64
	older *state
}

func model(kind int64) porcupine.Model {
	return porcupine.Model{
		Init: func() any { return (*state)(nil) },
		Step: func(current, input, output any) (bool, any) {
			newest, made := current.(*state), input.(call)
			if made.Written >= 0 && kind == register {
				return true, &state{made.Written, nil}
			}
			if made.Written >= 0 {
				return true, &state{made.Written, newest}
			}
			read := output.([]int64)
			for i := len(read) - 1; i >= 0; i-- {
				if newest == nil || newest.value != read[i] {
					return false, current
				}
				newest = newest.older
			}
			return newest == nil || made.Limit > 0 && made.ReadCount == made.Limit, current
		},
		Equal: func(first, second any) bool {
			a, b := first.(*state), second.(*state)
			for a != b && a != nil && b != nil && a.value == b.value {
				a, b = a.older, b.older
			}
			return a == b
		},
	}
}

func main() {
	input := bufio.NewReader(os.Stdin)
	read := func(into any) {
		if err := binary.Read(input, binary.NativeEndian, into); err != nil {
			log.Fatal(err)
		}
	}
	for _, err := input.Peek(1); err == nil; _, err = input.Peek(1) {
		var header struct{ Kind, Count int64 }
		read(&header)
		history := make([]porcupine.Operation, header.Count)
		for i := range history {
			var made call
			read(&made)
			values := make([]int64, made.ReadCount)
			read(values)
			history[i] = porcupine.Operation{Input: made, Call: made.Started, Output: values, Return: made.Ended}
		}
		result := porcupine.CheckOperationsTimeout(model(header.Kind), history, 2*time.Second)
		fmt.Print(map[porcupine.CheckResult]string{porcupine.Ok: "y", porcupine.Illegal: "n", porcupine.Unknown: "?"}[result])
	}
}
