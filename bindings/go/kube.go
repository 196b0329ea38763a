package truegreen

import (
	"context"
	"time"

	"example.com/truegreen/internal/checker"
	"example.com/truegreen/internal/raw"
)

// go test cannot see a cluster, or what a command reads, so a test that makes these checks is never cached.

// RunKubeApply is the command `kube apply-check`.
func RunKubeApply(ctx context.Context, options ...Option) (*Findings, error) {
	preventCaching()
	findings, err := withContext(ctx, options, raw.KubeApplyCheck)
	return (*Findings)(findings), err
}

// RunKubeConverge is the command `kube converge-check`, for KIND/NAME.
func RunKubeConverge(ctx context.Context, target string, options ...Option) (*Findings, error) {
	preventCaching()
	findings, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
		return raw.KubeConvergeCheck(target, set, token)
	})
	return (*Findings)(findings), err
}

// KubePayload builds manifests, as YAML or JSON. It is called afresh for every apply.
type KubePayload func(context.Context) ([]byte, error)

// KubeApply checks that applying the payload again is a no-op. With a nil client, the options name the cluster,
// and what the check created is deleted afterwards. The module controllerruntime has this for typed objects.
func KubeApply(ctx context.Context, client KubeClient, payload KubePayload, options ...Option) (*Findings, error) {
	return driveKube(ctx, client, options, raw.KubeApplyCheckerNew, func() ([]raw.Field, error) {
		text, err := payload(ctx)
		return []raw.Field{checker.Text("text", 0, string(text))}, err
	})
}

// CheckKubeApply is [KubeApply] as a check.
func CheckKubeApply(ctx context.Context, client KubeClient, payload KubePayload, options ...Option) error {
	return check(KubeApply(ctx, client, payload, options...))
}

// RequireKubeApply stops the test unless [KubeApply] is green.
func RequireKubeApply(t TB, client KubeClient, payload KubePayload, options ...Option) {
	t.Helper()
	findings, err := KubeApply(context.Background(), client, payload, options...)
	require(t, findings, err)
}

// Requeue says whether a reconciler wants to run again, and how soon.
type Requeue struct {
	Wanted bool
	After  time.Duration
}

// KubeReconciler makes one pass.
type KubeReconciler func(context.Context) (Requeue, error)

// KubeConverge checks that the reconciler stops writing the target and its children. With a nil reconciler, a
// controller is already running, and is nudged. With a nil client, the options name the cluster.
func KubeConverge(ctx context.Context, client KubeClient, target KubeName, reconciler KubeReconciler,
	options ...Option) (*Findings, error) {
	if target.Namespace != "" {
		options = append(options[:len(options):len(options)], WithNamespace(target.Namespace))
	}
	newChecker := func(set *raw.Options) (*raw.Checker, error) {
		return raw.KubeConvergeCheckerNew(target.APIVersion, target.Kind, target.Name, set)
	}
	return driveKube(ctx, client, options, newChecker, func() ([]raw.Field, error) {
		if reconciler == nil {
			return nil, checker.ErrUnsupported
		}
		requeue, err := reconciler(ctx)
		if !requeue.Wanted {
			return nil, err
		}
		return []raw.Field{checker.Int("requeue_after_ms", 0, requeue.After.Milliseconds())}, err
	})
}

// CheckKubeConverge is [KubeConverge] as a check.
func CheckKubeConverge(ctx context.Context, client KubeClient, target KubeName, reconciler KubeReconciler,
	options ...Option) error {
	return check(KubeConverge(ctx, client, target, reconciler, options...))
}

// RequireKubeConverge stops the test unless [KubeConverge] is green.
func RequireKubeConverge(t TB, client KubeClient, target KubeName, reconciler KubeReconciler, options ...Option) {
	t.Helper()
	findings, err := KubeConverge(context.Background(), client, target, reconciler, options...)
	require(t, findings, err)
}

// driveKube gives the checker's one call for the user's code to own, and the others to the client.
func driveKube(ctx context.Context, client KubeClient, options []Option,
	newChecker func(*raw.Options) (*raw.Checker, error), own func() ([]raw.Field, error)) (*Findings, error) {
	preventCaching()
	made, err := withOptions(options, newChecker)
	if err != nil {
		return nil, err
	}
	defer raw.CheckerFree(made)
	run := func(ask checker.Perform) error {
		return checker.Run(ctx, made, func(call checker.Call) ([]raw.Field, error) {
			if call.Name == "render" || call.Name == "reconcile" {
				return own()
			}
			return ask(call)
		})
	}
	if client == nil {
		findings, err := withContext(ctx, options, func(set *raw.Options, token *raw.Cancel) (*raw.Findings, error) {
			return runWithCluster(set, token, made, run)
		})
		return (*Findings)(findings), err
	}
	if err := run(func(call checker.Call) ([]raw.Field, error) { return askKube(ctx, client, call) }); err != nil {
		return nil, err
	}
	findings, err := raw.CheckerFinish(made)
	return (*Findings)(findings), err
}

func runWithCluster(set *raw.Options, token *raw.Cancel, made *raw.Checker,
	run func(checker.Perform) error) (findings *raw.Findings, err error) {
	cluster, err := raw.KubeClusterOpen(set, token)
	if err != nil {
		return nil, err
	}
	// Deferred, so that a panic or t.FailNow in the user's code still cleans up.
	defer func() {
		finished, failure := raw.KubeClusterFinish(cluster, made)
		raw.KubeClusterFree(cluster)
		if err == nil {
			findings, err = finished, failure
		}
	}()
	return nil, run(func(checker.Call) ([]raw.Field, error) {
		if err := raw.KubeClusterAnswer(cluster, made); err != nil {
			return nil, err
		}
		return nil, checker.ErrAnswered
	})
}
