package controllerruntime

import (
	"context"
	"encoding/json"
	"strings"

	"example.com/truegreen"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (a *adapter) List(ctx context.Context, namespace string, kinds []string) ([]truegreen.KubeList, error) {
	if a.kinds == nil {
		found, err := a.findKinds(ctx, kinds)
		if err != nil {
			return nil, err
		}
		a.kinds = found
	}
	var lists []truegreen.KubeList
	for _, mapping := range a.kinds {
		if namespace != "" && mapping.Scope.Name() != meta.RESTScopeNameNamespace {
			continue
		}
		kind := mapping.GroupVersionKind
		list := truegreen.KubeList{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind}
		metadata, err := a.listMetadata(ctx, kind, namespace)
		if apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) {
			continue
		}
		if list.Err = err; err == nil {
			list.JSON, list.Err = json.Marshal(metadata)
		}
		lists = append(lists, list)
	}
	return lists, nil
}

// A manager's client would answer a metadata-only list from its cache, but never an unstructured one.
func (a *adapter) listMetadata(ctx context.Context, kind schema.GroupVersionKind,
	namespace string) (*metav1.PartialObjectMetadataList, error) {
	list := newList(kind)
	if err := a.client.List(ctx, list, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	metadata := &metav1.PartialObjectMetadataList{}
	for _, item := range list.Items {
		metadata.Items = append(metadata.Items, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
			Name: item.GetName(), Namespace: item.GetNamespace(), OwnerReferences: item.GetOwnerReferences()}})
	}
	return metadata, nil
}

// findKinds maps the named kinds, or else all that could be children. A client.Client offers no discovery.
func (a *adapter) findKinds(ctx context.Context, names []string) ([]*meta.RESTMapping, error) {
	mapper := a.client.RESTMapper()
	candidates := map[schema.GroupKind]bool{}
	resources := names
	if len(names) == 0 {
		for _, known := range []*runtime.Scheme{scheme.Scheme, a.client.Scheme()} {
			for kind := range known.AllKnownTypes() {
				if item, isList := strings.CutSuffix(kind.Kind, "List"); isList && item != "Event" && item != "" {
					candidates[schema.GroupKind{Group: kind.Group, Kind: item}] = true
				}
			}
		}
		definition := schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
		definitions, err := a.listMetadata(ctx, definition, "")
		if err != nil {
			return nil, err
		}
		for _, definition := range definitions.Items {
			resources = append(resources, definition.Name)
		}
	}
	for _, resource := range resources {
		kind, err := mapper.KindFor(schema.ParseGroupResource(strings.ToLower(resource)).WithVersion(""))
		if err == nil {
			candidates[kind.GroupKind()] = true
		} else if len(names) > 0 || !meta.IsNoMatchError(err) {
			return nil, err
		}
	}
	var mappings []*meta.RESTMapping
	for kind := range candidates {
		mapping, err := mapper.RESTMapping(kind)
		if err == nil {
			mappings = append(mappings, mapping)
		} else if !meta.IsNoMatchError(err) {
			return nil, err
		}
	}
	return mappings, nil
}
