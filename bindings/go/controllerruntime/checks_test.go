package controllerruntime_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/truegreen"
	checks "example.com/truegreen/controllerruntime"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var connect = sync.OnceValues(func() (client.WithWatch, error) {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("TRUEGREEN_TEST_KUBECONFIG"))
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return client.NewWithWatch(config, client.Options{})
})

// newOwner makes a Service, which has a status with conditions, in a namespace of its own.
func newOwner(t *testing.T) (client.Client, *corev1.Service) {
	if os.Getenv("TRUEGREEN_TEST_KUBECONFIG") == "" {
		t.Fatal("these tests need TRUEGREEN_TEST_KUBECONFIG, which ./dev test sets")
	}
	c, err := connect()
	must(t, err)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "go-"}}
	must(t, c.Create(t.Context(), namespace))
	owner := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "owner"},
		Spec: corev1.ServiceSpec{ClusterIP: "None"}}
	must(t, c.Create(t.Context(), owner))
	return c, owner
}

// An operator is one pass of a reconciler, with or without its bug.
type operator func(ctx context.Context, c client.Client, owner *corev1.Service, buggy bool) error

func ensureChild(ctx context.Context, c client.Client, owner *corev1.Service, child client.Object, set func()) error {
	child.SetNamespace(owner.Namespace)
	child.SetName("child")
	_, err := controllerutil.CreateOrUpdate(ctx, c, child, func() error {
		set()
		return controllerutil.SetControllerReference(owner, child, c.Scheme())
	})
	return err
}

func restampsCondition(ctx context.Context, c client.Client, owner *corev1.Service, buggy bool) error {
	if buggy || len(owner.Status.Conditions) == 0 {
		owner.Status.Conditions = []metav1.Condition{
			{Type: "Ready", Status: "True", Reason: "Done", LastTransitionTime: metav1.Now()}}
	}
	return c.Status().Update(ctx, owner)
}

func shufflesEnv(ctx context.Context, c client.Client, owner *corev1.Service, buggy bool) error {
	settings := map[string]string{}
	for i := range 12 {
		settings["SETTING_"+strconv.Itoa(i)] = "on"
	}
	var env []corev1.EnvVar
	for name, value := range settings {
		env = append(env, corev1.EnvVar{Name: name, Value: value})
	}
	if !buggy {
		slices.SortFunc(env, func(a, b corev1.EnvVar) int { return strings.Compare(a.Name, b.Name) })
	}
	child := &appsv1.Deployment{}
	return ensureChild(ctx, c, owner, child, func() {
		child.Spec.Template.Labels = map[string]string{"app": "child"}
		child.Spec.Selector = &metav1.LabelSelector{MatchLabels: child.Spec.Template.Labels}
		child.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "example:1", Env: env}}
	})
}

func regeneratesPassword(ctx context.Context, c client.Client, owner *corev1.Service, buggy bool) error {
	child := &corev1.Secret{}
	return ensureChild(ctx, c, owner, child, func() {
		if buggy || child.Data == nil {
			child.Data = map[string][]byte{"password": []byte(rand.String(24))}
		}
	})
}

// After each pass, another controller fills the list.
func fightsWithEmptyList(ctx context.Context, c client.Client, owner *corev1.Service, buggy bool) error {
	child := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role"}}
	child.SetNamespace(owner.Namespace)
	child.SetName("child")
	if buggy {
		child.Object["rules"] = []any{}
	}
	if err := controllerutil.SetControllerReference(owner, child, c.Scheme()); err != nil {
		return err
	}
	err := c.Apply(ctx, client.ApplyConfigurationFromUnstructured(child), client.FieldOwner("operator"), client.ForceOwnership)
	if err != nil {
		return err
	}
	rules := `{"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}`
	return c.Patch(ctx, child, client.RawPatch(types.MergePatchType, []byte(rules)), client.FieldOwner("aggregator"))
}

func requestFor(obj client.Object) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)}
}

func reconcilerOf(c client.Client, pass operator, buggy bool) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		owner := &corev1.Service{}
		if err := c.Get(ctx, request.NamespacedName, owner); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		return reconcile.Result{}, pass(ctx, c, owner, buggy)
	}
}

func wantRed(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, truegreen.ErrRed) || !strings.Contains(err.Error(), words) {
		t.Errorf("want a red verdict with %q, got: %v", words, err)
	}
}

func TestBugsFromRealOperators(t *testing.T) {
	t.Parallel()
	for words, pass := range map[string]operator{
		"lastTransitionTime": restampsCondition,
		"a reordered list":   shufflesEnv,
		"a random value":     regeneratesPassword,
		"a fight":            fightsWithEmptyList,
	} {
		for _, buggy := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s, buggy=%t", words, buggy), func(t *testing.T) {
				t.Parallel()
				c, owner := newOwner(t)
				reconciler := reconcilerOf(c, pass, buggy)
				if buggy {
					wantRed(t, checks.CheckReconcileConverges(t.Context(), c, reconciler, requestFor(owner), owner, 3), words)
				} else {
					checks.RequireReconcileConverges(t, t.Context(), c, reconciler, requestFor(owner), owner, 2)
				}
			})
		}
	}
}

func TestResultsOfAPass(t *testing.T) {
	t.Parallel()
	c, owner := newOwner(t)
	check := func(result reconcile.Result, err error, steps int) error {
		reconciler := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return result, err })
		return checks.CheckReconcileConverges(t.Context(), c, reconciler, requestFor(owner), &corev1.Service{}, steps,
			truegreen.WithChildKind("ConfigMap", "deployments.apps"))
	}
	wantRed(t, check(reconcile.Result{}, errors.New("out of cheese"), 2), "pass 1: out of cheese")
	wantRed(t, check(reconcile.Result{Requeue: true}, nil, 2), "immediate requeue")
	must(t, check(reconcile.Result{RequeueAfter: time.Minute}, nil, 2))
	if err := check(reconcile.Result{}, nil, 1); !errors.Is(err, truegreen.ErrArgument) {
		t.Errorf("one step: %v", err)
	}
}

func TestApplyWithAndWithoutAWatch(t *testing.T) {
	t.Parallel()
	watching, owner := newOwner(t)
	for i, c := range []client.Client{watching, struct{ client.Client }{watching}} {
		want := &corev1.ConfigMap{Data: map[string]string{"a": "b"},
			ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: strconv.Itoa(i), ResourceVersion: "1"}}
		original := want.DeepCopy()
		checks.RequireApplyIdempotent(t, t.Context(), c, want, "operator")
		if !reflect.DeepEqual(want, original) {
			t.Errorf("the object was altered: %v", want)
		}
		stamped := func() (client.Object, error) {
			want.Data["at"] = time.Now().Format(time.RFC3339)
			return want, nil
		}
		wantRed(t, checks.CheckApplyIdempotentFunc(t.Context(), c, stamped, "operator"), "a timestamp")
		want.Immutable = new(bool)
		*want.Immutable = true
		wantRed(t, checks.CheckApplyIdempotentFunc(t.Context(), c, stamped, "operator"), "immutable")
	}
}

func TestFakesAreRefused(t *testing.T) {
	t.Parallel()
	real, owner := newOwner(t)
	faked := fake.NewClientBuilder().WithObjects(owner.DeepCopy()).Build()
	for _, c := range []client.Client{faked, struct{ client.Client }{faked}, client.NewDryRunClient(real)} {
		for _, err := range []error{
			checks.CheckApplyIdempotent(t.Context(), c, owner, "operator"),
			checks.CheckReconcileConverges(t.Context(), c, reconcilerOf(c, restampsCondition, false), requestFor(owner), owner, 2),
		} {
			if !errors.Is(err, checks.ErrFakeClient) {
				t.Errorf("%T: %v", c, err)
			}
		}
	}
}

func TestTheLibrarysOwnClient(t *testing.T) {
	t.Parallel()
	c, owner := newOwner(t)
	options := []truegreen.Option{truegreen.WithKubeconfig(os.Getenv("TRUEGREEN_TEST_KUBECONFIG")),
		truegreen.WithNamespace(owner.Namespace), truegreen.WithMaxSteps(2)}
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {id: x%s}}"
	payload := func(context.Context) ([]byte, error) { return fmt.Appendf(nil, manifest, rand.String(9)), nil }
	wantRed(t, truegreen.CheckKubeApply(t.Context(), nil, payload, options...), "a random value")
	var left corev1.ConfigMapList
	if err := c.List(t.Context(), &left, client.InNamespace(owner.Namespace)); err != nil || len(left.Items) > 0 {
		t.Errorf("left behind: %v, %v", left.Items, err)
	}
	truegreen.RequireKubeConverge(t, nil, truegreen.KubeName{APIVersion: "v1", Kind: "Service", Name: "owner"}, nil, options...)

	findings, err := truegreen.RunKubeApply(t.Context(),
		append(options, truegreen.WithRender(`echo "`+fmt.Sprintf(manifest, "$$")+`"`))...)
	must(t, err)
	wantRed(t, findings.Err(), "data.id")
	findings, err = truegreen.RunKubeConverge(t.Context(), "svc/owner", append(options, truegreen.WithReconcile("false"))...)
	must(t, err)
	wantRed(t, findings.Err(), "pass 1")
}
