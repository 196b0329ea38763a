package truegreen

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"example.com/truegreen/internal/raw"
)

// RunFunc lets [Main] run set-up and tear-down around m.Run, only in the process that runs the tests.
type RunFunc func() int

// Run calls f.
func (f RunFunc) Run() int { return f() }

// Main runs a package's tests behind the gate, and returns the code to exit with:
//
//	func TestMain(m *testing.M) { os.Exit(truegreen.Main(m)) }
//
// It starts the test binary again as a child, so that a quarantined test still runs and leaves evidence, even
// if it panics. Whatever TestMain does around Main therefore happens in both processes; see [RunFunc].
// Relative paths in options start at the module's root.
//
// Main only calls m.Run when something else gates the tests, when a test started this process, for -list,
// -bench and -fuzz, under a debugger, and in a build without the library.
func Main(m interface{ Run() int }, options ...Option) int {
	if !flag.Parsed() {
		flag.Parse()
	}
	// The settings' one JUnit file cannot serve every package.
	options = append([]Option{WithDirectory(moduleRoot()), WithJUnit("")}, options...)
	switch {
	case isGated() || isStartedByTest():
	case testFlag("list")+testFlag("bench")+testFlag("fuzz") != "":
	case Version() == "":
		fmt.Fprintf(os.Stderr, "%v: these tests run with no journal and no quarantine\n", ErrUnavailable)
	case isTraced():
		fmt.Fprintln(os.Stderr, "truegreen: under a debugger, these tests run with no journal and no quarantine")
	default:
		return superviseTests(options)
	}
	code := m.Run()
	if Version() != "" {
		noteQuarantine(options)
	}
	return code
}

func superviseTests(options []Option) int {
	findings, err := runSelf(options)
	if err != nil {
		fmt.Println(err)
		return raw.TG_EXIT_UNJUDGED
	}
	// One package is not the whole run: -run and -short may leave it nothing to do.
	all, _ := findings.All().Collect()
	if len(all) == 1 && all[0].Kind == "no-tests" {
		return raw.TG_EXIT_GREEN
	}
	if len(all) > 0 {
		// An excuse can expire, and a test that has one should go on leaving evidence.
		preventCaching()
		fmt.Println(findings)
	}
	return findings.ExitCode()
}

func runSelf(options []Option) (*Findings, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	token, err := raw.CancelNew()
	if err != nil {
		return nil, err
	}
	defer raw.CancelFree(token)
	defer forwardSignals(token)()
	own := []Option{WithPackage(testedPackage()), WithGoBinaryDirectory(startDirectory), WithStreamFD(1)}
	findings, err := withOptions(append(own, options...), func(set *raw.Options) (*raw.Findings, error) {
		return raw.Run(append([]string{executable}, os.Args[1:]...), set, token)
	})
	return (*Findings)(findings), err
}

// The child has a process group of its own, so the terminal's signals do not reach it. go test sends SIGQUIT
// to see the stacks of tests that hang.
func forwardSignals(token *raw.Cancel) (stop func()) {
	signals := make(chan os.Signal, 2)
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(each) {
			signal.Notify(signals, each)
		}
	}
	go func() {
		for each := range signals {
			raw.CancelRequest(token, int(each.(syscall.Signal)))
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// Outside a repository, the workspace would otherwise be each package's own directory.
func moduleRoot() string {
	for _, directory := range ancestors(startDirectory) {
		if _, err := os.Stat(filepath.Join(directory, "go.mod")); err == nil {
			return directory
		}
	}
	return startDirectory
}

func testedPackage() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "" {
		return strings.TrimSuffix(info.Path, ".test")
	}
	// Older test binaries do not record it.
	for depth := 0; ; depth++ {
		counter, _, _, ok := runtime.Caller(depth)
		if !ok {
			return ""
		}
		if name, found := strings.CutSuffix(runtime.FuncForPC(counter).Name(), ".TestMain"); found {
			return strings.ReplaceAll(strings.TrimSuffix(name, "_test"), "%2e", ".")
		}
	}
}

// The library marks every test command that it starts, Main's own child too.
func isGated() bool {
	return slices.ContainsFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "TRUEGREEN_CHILD_")
	})
}

// A test that starts its own binary as a helper often gives it an empty environment.
func isStartedByTest() bool {
	self, _ := os.Readlink("/proc/self/exe")
	for pid := processStatus("self", "PPid"); pid != "" && self != ""; pid = processStatus(pid, "PPid") {
		if executable, _ := os.Readlink("/proc/" + pid + "/exe"); executable == self {
			return true
		}
	}
	return false
}

func isTraced() bool {
	tracer := processStatus("self", "TracerPid")
	return tracer != "" && tracer != "0"
}

func processStatus(pid, field string) string {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "\n"+field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
