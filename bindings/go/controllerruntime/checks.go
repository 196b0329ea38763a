// Package controllerruntime checks, with a controller-runtime client, that applying an object again is a no-op
// and that a reconciler stops writing.
//
// The client must talk to a real apiserver, such as envtest's, and read past any cache: [client.New] and
// [client.NewWithWatch] make such clients. With the latter, findings also show each write within a pass.
// A check returns nil only for a green verdict, and otherwise usually a [*truegreen.VerdictError].
package controllerruntime

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/truegreen"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Builder makes the object to apply. It is called afresh for every apply.
type Builder func() (client.Object, error)

// CheckApplyIdempotent server-side-applies want three times, with force, and fails if a later apply moves its
// resourceVersion. It never alters want, and leaves the object in the cluster.
//
// A fixed object cannot show a time.Now() or a random value: use [CheckApplyIdempotentFunc] for those.
func CheckApplyIdempotent(ctx context.Context, c client.Client, want client.Object, fieldManager string,
	options ...truegreen.Option) error {
	return CheckApplyIdempotentFunc(ctx, c, fixed(want), fieldManager, options...)
}

// CheckApplyIdempotentFunc is [CheckApplyIdempotent] with a payload that is built for each apply.
func CheckApplyIdempotentFunc(ctx context.Context, c client.Client, build Builder, fieldManager string,
	options ...truegreen.Option) error {
	return check(apply(ctx, c, build, fieldManager, options))
}

// CheckReconcileConverges calls the reconciler up to maxSteps times, a second apart. It passes once two passes
// in a row, and a confirming one that is not counted, leave obj and the children that it owns at the same
// resourceVersions. maxSteps must be at least 2. obj only identifies the target, and is not altered; if it has
// no name, the request's is used.
//
// Children are sought among the built-in kinds, the client's scheme and the cluster's custom resources.
func CheckReconcileConverges(ctx context.Context, c client.Client, reconciler reconcile.Reconciler,
	request reconcile.Request, obj client.Object, maxSteps int, options ...truegreen.Option) error {
	return check(converge(ctx, c, reconciler, request, obj, maxSteps, options))
}

// RequireApplyIdempotent stops the test unless [CheckApplyIdempotent] passes.
func RequireApplyIdempotent(t truegreen.TB, ctx context.Context, c client.Client, want client.Object,
	fieldManager string, options ...truegreen.Option) {
	t.Helper()
	RequireApplyIdempotentFunc(t, ctx, c, fixed(want), fieldManager, options...)
}

// RequireApplyIdempotentFunc stops the test unless [CheckApplyIdempotentFunc] passes.
func RequireApplyIdempotentFunc(t truegreen.TB, ctx context.Context, c client.Client, build Builder,
	fieldManager string, options ...truegreen.Option) {
	t.Helper()
	findings, err := apply(ctx, c, build, fieldManager, options)
	require(t, findings, err)
}

// RequireReconcileConverges stops the test unless [CheckReconcileConverges] passes.
func RequireReconcileConverges(t truegreen.TB, ctx context.Context, c client.Client,
	reconciler reconcile.Reconciler, request reconcile.Request, obj client.Object, maxSteps int,
	options ...truegreen.Option) {
	t.Helper()
	findings, err := converge(ctx, c, reconciler, request, obj, maxSteps, options)
	require(t, findings, err)
}

func check(findings *truegreen.Findings, err error) error {
	if err != nil {
		return err
	}
	return findings.Err()
}

// require keeps warnings visible in the log of a test that passes.
func require(t truegreen.TB, findings *truegreen.Findings, err error) {
	t.Helper()
	if err = check(findings, err); err == nil && findings.Len() > 0 {
		t.Logf("%v", findings)
	}
	truegreen.Require(t, err)
}

func fixed(want client.Object) Builder {
	return func() (client.Object, error) { return want, nil }
}

var errNoObject = errors.New("truegreen: the object is nil")

// manifest is a copy of obj as JSON, with the apiVersion and kind that typed objects leave empty.
func manifest(c client.Client, obj client.Object) ([]byte, error) {
	if obj == nil {
		return nil, errNoObject
	}
	kind, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	copied := obj.DeepCopyObject()
	copied.GetObjectKind().SetGroupVersionKind(kind)
	return json.Marshal(copied)
}

func apply(ctx context.Context, c client.Client, build Builder, fieldManager string,
	options []truegreen.Option) (*truegreen.Findings, error) {
	if err := refuseFake(ctx, c); err != nil {
		return nil, err
	}
	render := func(context.Context) ([]byte, error) {
		obj, err := build()
		if err != nil {
			return nil, err
		}
		return manifest(c, obj)
	}
	ours := []truegreen.Option{truegreen.WithFieldManager(fieldManager), truegreen.WithAllowExisting(true)}
	return truegreen.KubeApply(ctx, &adapter{client: c}, render, append(ours, options...)...)
}

func converge(ctx context.Context, c client.Client, reconciler reconcile.Reconciler, request reconcile.Request,
	obj client.Object, maxSteps int, options []truegreen.Option) (*truegreen.Findings, error) {
	if obj == nil {
		return nil, errNoObject
	}
	kind, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	if err := refuseFake(ctx, c); err != nil {
		return nil, err
	}
	key := client.ObjectKeyFromObject(obj)
	if key.Name == "" {
		key = request.NamespacedName
	}
	target := truegreen.KubeName{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
		Namespace: key.Namespace, Name: key.Name}
	pass := func(ctx context.Context) (truegreen.Requeue, error) {
		result, err := reconciler.Reconcile(ctx, request)
		return truegreen.Requeue{Wanted: result.Requeue || result.RequeueAfter > 0, After: result.RequeueAfter}, err
	}
	return truegreen.KubeConverge(ctx, &adapter{client: c}, target, pass,
		append([]truegreen.Option{truegreen.WithMaxSteps(maxSteps)}, options...)...)
}
