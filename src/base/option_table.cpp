#include "base/options.h"

namespace tg {
namespace {

constexpr bool setting = true;
constexpr bool per_call = false;

// clang-format off
constexpr OptionSpec table[] = {
    // Where things are
    {"directory", TG_OPTION_TEXT, "", "DIR", "run,gate,parse,fingerprint,flakes,quarantine,journal,snapshot", per_call,
     "Work as if started in this directory."},
    {"cache-dir", TG_OPTION_TEXT, "", "DIR", "run,gate,flakes,journal", per_call,
     "Keep the journal under this directory, not under $TRUEGREEN_CACHE_DIR or the XDG cache."},
    {"no-cache", TG_OPTION_BOOL, "false", "", "run,gate,flakes", setting,
     "Use no journal: read no evidence and record none."},
    {"quarantine", TG_OPTION_TEXT, "", "FILE", "run,gate,fingerprint,flakes,quarantine", setting,
     "Use this quarantine file, not .truegreen/flaky-tests.json."},

    // Reports
    {"report", TG_OPTION_LIST, "", "GLOB", "run,fingerprint", setting,
     "Read results from the files that the command writes here. Files from before the run are never read."},
    {"package", TG_OPTION_TEXT, "", "NAME", "run,gate,parse", per_call,
     "The package of tests whose report names none."},
    {"summary", TG_OPTION_BOOL, "false", "", "parse", per_call,
     "Give the counts and problems, without the list of tests."},

    // Fingerprints
    {"variant", TG_OPTION_LIST, "", "KEY=VALUE", "run,gate,fingerprint", setting,
     "Label the conditions of this run. Evidence under different labels never conflicts."},
    {"input", TG_OPTION_LIST, "", "GLOB", "run,gate,fingerprint", setting,
     "Add these files to every fingerprint, even if they are ignored or outside the workspace."},
    {"output", TG_OPTION_LIST, "", "GLOB", "run,gate,fingerprint", setting,
     "Leave these files out of every fingerprint, because the tests write them."},
    {"explain", TG_OPTION_BOOL, "false", "", "fingerprint", per_call,
     "List everything that each fingerprint is made of."},

    // Evidence
    {"source", TG_OPTION_TEXT, "run", "WORD", "gate", per_call,
     "What made this run, as recorded with each observation."},
    {"details", TG_OPTION_BOOL, "false", "", "run,gate,journal export", per_call,
     "Include failure output, which can hold secrets, in findings and exports."},

    // The gate
    {"retries", TG_OPTION_INT, "2", "N", "run", setting,
     "Retry a failed test up to N times alone, and up to N times in its suite, to classify it."},
    {"retry-budget", TG_OPTION_DURATION, "10m", "DURATION", "run", setting,
     "Stop retrying after this long. The default grows to three times the first run. Confirming has no limit."},
    {"flaky", TG_OPTION_TEXT, "fail", "fail|pass", "run", setting,
     "With 'pass', accept a flake outside the quarantine once a replay of its suite has passed whole."},
    {"skip-template", TG_OPTION_TEXT, "", "SHELL_COMMAND", "run", setting,
     "How to run an unknown command again without the excused tests, to confirm its exit status."},
    {"allow-unconfirmed", TG_OPTION_BOOL, "false", "", "run,gate", setting,
     "Where no confirming run can be made, let excused failures explain a non-zero exit. This can hide failures."},
    {"report-only", TG_OPTION_BOOL, "false", "", "run,gate,kube,snapshot diff,snapshot check,snapshot guard,contract", setting,
     "Report the verdict, but exit 0 whatever it is."},

    // Kubernetes
    {"kubeconfig", TG_OPTION_TEXT, "", "FILE", "kube", per_call,
     "Use the cluster of this kubeconfig."},
    {"context", TG_OPTION_TEXT, "", "NAME", "kube", per_call,
     "Use this context, of --kubeconfig or else of $KUBECONFIG or ~/.kube/config."},
    {"in-cluster", TG_OPTION_BOOL, "false", "", "kube", per_call,
     "Use the cluster that this pod runs in, with its service account."},
    {"local", TG_OPTION_BOOL, "false", "", "kube apply-check", per_call,
     "Start a throwaway etcd and kube-apiserver, from $KUBEBUILDER_ASSETS or PATH."},
    {"namespace", TG_OPTION_TEXT, "", "NAME", "kube", per_call,
     "The namespace of objects that name none (also -n). The default is the context's."},
    {"filename", TG_OPTION_LIST, "", "PATH", "kube apply-check", per_call,
     "Apply the manifests in this file or directory, or with '-' on standard input (also -f)."},
    {"render", TG_OPTION_TEXT, "", "SHELL_COMMAND", "kube apply-check", per_call,
     "Apply the manifests that this command prints. It runs again for every apply."},
    {"field-manager", TG_OPTION_TEXT, "truegreen", "NAME", "kube apply-check", setting,
     "Apply under this field manager."},
    {"applies", TG_OPTION_INT, "3", "N", "kube apply-check", setting,
     "Apply at least N times. More applies catch a payload that only sometimes differs."},
    {"allow-existing", TG_OPTION_BOOL, "false", "", "kube apply-check", per_call,
     "Overwrite objects that already exist. They are never deleted, nor restored."},
    {"keep", TG_OPTION_BOOL, "false", "", "kube apply-check", per_call,
     "Leave the objects that the check created in the cluster."},
    {"reconcile", TG_OPTION_TEXT, "", "SHELL_COMMAND", "kube converge-check", per_call,
     "Run this command for each pass; exit status 75 asks for a requeue. Without it, watch a running controller."},
    {"max-steps", TG_OPTION_INT, "8", "N", "kube converge-check", setting,
     "Give the controller N passes to stop writing. At least 2."},
    {"confirmations", TG_OPTION_INT, "1", "N", "kube converge-check", setting,
     "Confirm convergence with N more passes. More catch a controller that only sometimes writes."},
    {"child-kind", TG_OPTION_LIST, "", "KIND", "kube converge-check", setting,
     "Look for children of this kind only, rather than of every kind."},
    {"timeout", TG_OPTION_DURATION, "60s", "DURATION", "kube", per_call,
     "Wait this long for each render or reconcile command, or in all for a running controller."},

    // System state
    {"state", TG_OPTION_BOOL, "false", "", "run", setting,
     "Also fail if the run leaves the machine changed."},
    {"domain", TG_OPTION_LIST, "", "DOMAIN", "run,snapshot take,snapshot guard", setting,
     "Watch this domain, such as files, packages, systemd, sysctl or modules, in place of the 'default' ones."},
    {"path", TG_OPTION_LIST, "", "DIR", "run,snapshot take,snapshot guard", setting,
     "Watch the files here, in place of /etc, /boot, /opt and /usr/local's bin, sbin and lib."},
    {"ignore", TG_OPTION_LIST, "", "PATTERN", "run,snapshot take,snapshot diff,snapshot check,snapshot guard", setting,
     "Leave out the files or other items that match this GLOB or DOMAIN:GLOB."},
    {"watch", TG_OPTION_LIST, "", "PATTERN", "run,snapshot take,snapshot guard", setting,
     "Keep the items that match, even if they are ignored."},
    {"content", TG_OPTION_LIST, "", "PATTERN", "run,snapshot take,snapshot guard", setting,
     "Keep and diff the contents, which can hold secrets, of the files that match this glob."},
    {"sha256", TG_OPTION_BOOL, "false", "", "run,snapshot take,snapshot guard", setting,
     "Hash files with SHA-256, not XXH3-128."},
    {"domain-command", TG_OPTION_LIST, "", "NAME=SHELL_COMMAND", "run,snapshot take,snapshot check,snapshot guard", setting,
     "Add a domain, whose items are the lines that this command prints: a name, then a tab and a value."},
    {"settle", TG_OPTION_DURATION, "500ms", "DURATION", "run,snapshot guard", setting,
     "Give processes, sockets and units this long to stop before blaming a test for them."},
    {"quick", TG_OPTION_BOOL, "false", "", "snapshot check", per_call,
     "Do not read a file again if its size, times and inode are unchanged."},
    {"dir", TG_OPTION_TEXT, "", "DIR", "snapshot", setting,
     "Keep snapshots here, not in sysdiff-UID under the temporary directory."},

    // Store contracts
    {"seed", TG_OPTION_INT, "1", "N", "contract", per_call,
     "Make the ids and the random sequences from this seed."},
    {"case", TG_OPTION_LIST, "", "NAME", "contract", per_call,
     "Run only this case of the contract."},
    {"sequences", TG_OPTION_INT, "60", "N", "contract", setting,
     "Run this many random sequences after the named cases."},
    {"shrink-time", TG_OPTION_DURATION, "20s", "DURATION", "contract", setting,
     "Spend at most this long on making failures smaller."},
    {"no-durations", TG_OPTION_BOOL, "false", "", "contract", setting,
     "The step store does not keep durations."},
    {"no-token-counts", TG_OPTION_BOOL, "false", "", "contract", setting,
     "The step store does not keep token counts."},
    {"reply-timeout", TG_OPTION_DURATION, "60s", "DURATION", "contract", setting,
     "Give up on an adapter that takes longer than this over one reply."},
    {"callers", TG_OPTION_INT, "8", "N", "", setting,
     "Call the store from this many threads at once, up to 64. With 1, concurrent use is not checked."},
    {"strict-visibility", TG_OPTION_BOOL, "false", "", "", setting,
     "Fail, rather than warn, if an append in flight shows up behind a later one that was already read."},

    // Output
    {"junit", TG_OPTION_TEXT, "", "FILE", "run,gate", setting,
     "Write every attempt to one JUnit file."},
    {"markdown", TG_OPTION_TEXT, "", "FILE", "run,gate", per_call,
     "Append a Markdown summary to this file. The command's default is $GITHUB_STEP_SUMMARY."},
    {"stream-fd", TG_OPTION_INT, "0", "FD", "", per_call,
     "Copy the runner's output to this descriptor as it arrives. With 0 it is shown nowhere."},
    {"go-binary-directory", TG_OPTION_TEXT, "", "DIR", "", per_call,
     "The command is a Go test binary, whatever its name. Start it in this directory."},
};
// clang-format on

} // namespace

std::span<const OptionSpec> option_table() {
    return table;
}

} // namespace tg
