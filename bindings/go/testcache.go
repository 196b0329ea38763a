package truegreen

import (
	"os"
	"path/filepath"
)

// go test replays a cached pass until a file or variable changes that the tests read through package os.
// It cannot see what the library reads, so these functions show it.

func noteFiles(paths ...string) {
	for _, path := range paths {
		os.Stat(path)
	}
}

func noteWorkspace(options []Option) {
	directory := "."
	for _, option := range options {
		if option.name == "directory" {
			directory = option.values[0]
		}
	}
	directory, _ = filepath.Abs(directory)
	for ; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		noteFiles(filepath.Join(directory, ".truegreen/config.toml"),
			filepath.Join(directory, ".truegreen/flaky-tests.json"))
	}
}
