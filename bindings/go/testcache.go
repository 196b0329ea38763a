package truegreen

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// go test replays a cached pass until a file changes that the tests read through package os, which lists them
// in the test log. It cannot see what the library reads.

// Taken before TestMain can change it. Under go test it is the package's directory.
var startDirectory, _ = os.Getwd()

func testFlag(name string) string {
	if found := flag.Lookup("test." + name); found != nil {
		return found.Value.String()
	}
	return ""
}

// preventCaching keeps go test from caching this run. An empty log is not valid, and the log that is being
// written stays with the file that was removed.
func preventCaching() {
	if log := testFlag("testlogfile"); log != "" && os.Remove(log) == nil {
		os.WriteFile(log, nil, 0o666)
	}
}

// viaPackage spells a path as one below the package's directory, since go test ignores files outside the
// module, and a workspace may hold several modules.
func viaPackage(path string) string {
	path, _ = filepath.Abs(path)
	physical, _ := filepath.EvalSymlinks(startDirectory)
	if relative, err := filepath.Rel(physical, path); err == nil {
		return startDirectory + string(filepath.Separator) + relative
	}
	return path
}

// ancestors gives a directory and those above it.
func ancestors(directory string) []string {
	all := []string{directory}
	for ; directory != filepath.Dir(directory); directory = filepath.Dir(directory) {
		all = append(all, filepath.Dir(directory))
	}
	return all
}

// quarantineInputs lists the file that was opened, and those that could take its place or name another.
func quarantineInputs(quarantine *Quarantine, options []Option) []string {
	directory := "."
	for _, option := range options {
		if option.name == "directory" {
			directory = option.values[0]
		}
	}
	directory, _ = filepath.Abs(directory)
	directory, _ = filepath.EvalSymlinks(directory)
	opened, _ := quarantine.Path()
	paths := []string{opened}
	for _, root := range ancestors(directory) {
		for _, name := range []string{".truegreen/config.toml", ".truegreen/flaky-tests.json", ".assay/flaky-tests.json"} {
			paths = append(paths, filepath.Join(root, name))
		}
	}
	return paths
}

// noteFiles makes the cached result depend on files, from inside a test.
func noteFiles(paths ...string) {
	if testFlag("testlogfile") != "" {
		for _, path := range paths {
			os.Stat(viaPackage(path))
		}
	}
}

// noteQuarantine makes it depend on the quarantine and the settings, after the tests have closed the log.
func noteQuarantine(options []Option) {
	log, err := os.OpenFile(testFlag("testlogfile"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	defer log.Close()
	quarantine, err := OpenQuarantine(options...)
	if err != nil {
		preventCaching()
		return
	}
	defer quarantine.Close()
	for _, path := range quarantineInputs(quarantine, options) {
		if _, err := fmt.Fprintf(log, "stat %s\n", viaPackage(path)); err != nil {
			preventCaching()
		}
	}
}
