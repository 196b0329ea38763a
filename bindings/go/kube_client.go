package truegreen

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"example.com/truegreen/internal/checker"
	"example.com/truegreen/internal/raw"
)

// KubeName names an object. An empty Namespace is the client's default.
type KubeName struct {
	APIVersion, Kind, Namespace, Name string
}

// KubeList is the objects of one kind, as a List in JSON (metadata is enough), or why they could not be listed.
type KubeList struct {
	APIVersion, Kind string
	JSON             []byte
	Err              error
}

// KubeRefusal is an apply that the server refused, with its HTTP status.
type KubeRefusal struct {
	Status  int
	Message string
}

func (refusal *KubeRefusal) Error() string { return refusal.Message }

// KubeClient is your own client. Objects are JSON as the server sent it.
type KubeClient interface {
	// Get reads past any cache. It gives nil if there is no such object.
	Get(ctx context.Context, name KubeName) ([]byte, error)
	// Apply server-side-applies with force. Its error may be a [*KubeRefusal].
	Apply(ctx context.Context, name KubeName, manager string, body []byte) ([]byte, error)
	// Patch sends a JSON merge patch.
	Patch(ctx context.Context, name KubeName, body []byte) error
	// List lists these kinds, or else all that could be children. An empty namespace is all of them.
	List(ctx context.Context, namespace string, kinds []string) ([]KubeList, error)
	// History gives what a watch from one resourceVersion to the other sees. It may always give nil.
	History(ctx context.Context, name KubeName, from, to string) [][]byte
}

type kubeRow map[string]string

func (row kubeRow) name() KubeName {
	return KubeName{row["api_version"], row["kind"], row["namespace"], row["name"]}
}

func kubeRows(call checker.Call) (rows []kubeRow) {
	for _, field := range call.Fields {
		for len(rows) <= field.Row {
			rows = append(rows, kubeRow{})
		}
		rows[field.Row][field.Name] = field.Text
	}
	return rows
}

func kubeOutcome(name string, row int, json []byte, err error) []raw.Field {
	var refusal *KubeRefusal
	switch {
	case errors.As(err, &refusal):
		return []raw.Field{checker.Text("error", row, err.Error()), checker.Int("status", row, int64(refusal.Status))}
	case err != nil:
		return []raw.Field{checker.Text("error", row, err.Error())}
	case json == nil:
		return []raw.Field{{Name: name, Row: row}}
	}
	return []raw.Field{checker.Text(name, row, string(json))}
}

func askKube(ctx context.Context, client KubeClient, call checker.Call) (fields []raw.Field, err error) {
	for i, row := range kubeRows(call) {
		switch call.Name {
		case "get":
			object, err := client.Get(ctx, row.name())
			fields = append(fields, kubeOutcome("object", i, object, err)...)
		case "apply":
			object, err := client.Apply(ctx, row.name(), row["manager"], []byte(row["body"]))
			fields = append(fields, kubeOutcome("object", i, object, err)...)
		case "history":
			versions := bytes.Join(client.History(ctx, row.name(), row["from"], row["to"]), []byte(","))
			fields = append(fields, checker.Text("versions", i, "["+string(versions)+"]"))
		case "patch":
			return nil, client.Patch(ctx, row.name(), []byte(row["body"]))
		case "list":
			kinds := strings.FieldsFunc(row["kinds"], func(c rune) bool { return c == ',' })
			lists, err := client.List(ctx, row["namespace"], kinds)
			for i, list := range lists {
				fields = append(fields, checker.Text("api_version", i, list.APIVersion), checker.Text("kind", i, list.Kind))
				fields = append(fields, kubeOutcome("list", i, list.JSON, list.Err)...)
			}
			return fields, err
		default:
			return nil, checker.ErrUnsupported
		}
	}
	return fields, nil
}
