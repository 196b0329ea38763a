package controllerruntime

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/truegreen"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrFakeClient is a client that writes to no real apiserver. A fake moves resourceVersion by
// rules of its own and a dry run writes nothing, so neither check would mean anything.
var ErrFakeClient = errors.New("truegreen: this needs a client of a real apiserver, not a fake or a dry run")

// refuseFake sends a request that only a real server refuses, so that a wrapped fake is found too, and a cache.
func refuseFake(ctx context.Context, c client.Client) error {
	if strings.Contains(fmt.Sprintf("%T", c), "dryRun") {
		return ErrFakeClient
	}
	err := c.List(ctx, newList(schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}),
		client.Limit(1), client.Continue("not a continue token"))
	if apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("truegreen: the client does not reach an apiserver directly: %w", err)
	}
	return ErrFakeClient
}

// adapter is a [truegreen.KubeClient]. It reads unstructured objects, which keep every field.
type adapter struct {
	client client.Client
	kinds  []*meta.RESTMapping // found once
}

func newObject(name truegreen.KubeName) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(name.APIVersion)
	obj.SetKind(name.Kind)
	obj.SetNamespace(name.Namespace)
	obj.SetName(name.Name)
	return obj
}

func newList(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

func (a *adapter) Get(ctx context.Context, name truegreen.KubeName) ([]byte, error) {
	obj := newObject(name)
	if err := a.client.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj.MarshalJSON()
}

func (a *adapter) Apply(ctx context.Context, name truegreen.KubeName, manager string, body []byte) ([]byte, error) {
	obj := newObject(name)
	err := a.client.Patch(ctx, obj, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner(manager),
		client.ForceOwnership)
	if refusal := (*apierrors.StatusError)(nil); errors.As(err, &refusal) {
		return nil, &truegreen.KubeRefusal{Status: int(refusal.ErrStatus.Code), Message: err.Error()}
	}
	if err != nil {
		return nil, err
	}
	return obj.MarshalJSON()
}

func (a *adapter) Patch(ctx context.Context, name truegreen.KubeName, body []byte) error {
	return client.IgnoreNotFound(a.client.Patch(ctx, newObject(name), client.RawPatch(types.MergePatchType, body)))
}

func (a *adapter) History(ctx context.Context, name truegreen.KubeName, from, to string) [][]byte {
	watcher, ok := a.client.(client.WithWatch)
	if !ok {
		return nil
	}
	seconds := int64(5)
	events, err := watcher.Watch(ctx, newList(newObject(name).GroupVersionKind()),
		client.InNamespace(name.Namespace), client.MatchingFields{"metadata.name": name.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: from, TimeoutSeconds: &seconds}})
	if err != nil {
		return nil
	}
	defer events.Stop()
	var versions [][]byte
	for event := range events.ResultChan() {
		obj, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return nil
		}
		version, err := obj.MarshalJSON()
		if err != nil {
			return nil
		}
		if versions = append(versions, version); obj.GetResourceVersion() == to {
			return versions
		}
	}
	return nil
}
