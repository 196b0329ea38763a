/* Kubernetes: is a re-apply a no-op, and does a reconciler stop writing? See core.h for the conventions.
 *
 * There are three ways in. tg_kube_apply_check and tg_kube_converge_check do everything, with shell commands
 * for the user's code. A checker (checker.h) leaves every call to its caller and its own client. A
 * tg_kube_cluster answers the client's calls of such a checker, so that only "render" or "reconcile" is left.
 *
 * The calls, all in lane 0. NAME stands for the text fields api_version, kind, namespace and name; an empty
 * namespace is the client's default, and a cluster-scoped kind ignores it. Objects are JSON, as the server
 * stores them, with apiVersion, kind and managedFields. "Rows" are answered row for row.
 *
 *   render     apply: its number, from 1. Build the payload afresh.
 *              Reply with any rows of text (YAML or JSON: objects, or Lists) and, optionally, source.
 *   reconcile  pass: its number, from 1. Run the reconciler once.
 *              Reply with requeue_after_ms if it asks for a requeue, or with its error.
 *              Unsupported means that a controller is already running, and is to be nudged.
 *   get        Rows of NAME. Read past any cache.
 *              Reply with object, which is null if there is none or its kind is not served; or with error.
 *   apply      Rows of NAME, manager and body, which is JSON if the payload was. Server-side-apply each with
 *              force, in any order. A definition comes in an earlier call than the objects of its kind.
 *              Reply with object; or with error, the HTTP status and, optionally, a reason that quotes no
 * value. history    Optional. Rows of NAME, from and to. Watch the object from one resourceVersion to the
 * other. Reply with versions: a JSON array of the last objects seen, or null. list       namespace (empty for
 * all), and kinds, separated by commas (empty for all). For children. Reply with any rows of api_version,
 * kind, and either error or list (metadata is enough). patch      NAME and body: a JSON merge patch. Only for
 * nudging.
 */
#ifndef TRUEGREEN_KUBE_H
#define TRUEGREEN_KUBE_H

#include <truegreen/checker.h>
#include <truegreen/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Checks the payload of the options "filename" and "render" on the cluster that "kubeconfig", "context",
 * "in-cluster" or "local" names, and deletes what it created unless "keep" is set, even when it fails.
 * TG_ERROR_NOT_FOUND, _IO, _FORMAT, _LIMIT, _CANCELLED, and _UNSUPPORTED without the feature `network`. */
TG_API tg_status tg_kube_apply_check(tg_findings **findings, const tg_options *options, tg_cancel *cancel,
                                     tg_error **error);

/* Checks `target`, which is KIND/NAME as kubectl takes it, under the command of the option "reconcile", or
 * else under a controller that is running. It fails as tg_kube_apply_check does. */
TG_API tg_status tg_kube_converge_check(tg_findings **findings, tg_str target, const tg_options *options,
                                        tg_cancel *cancel, tg_error **error);

/* Calls render, get, apply and history. Reads the options "field-manager", "namespace", "applies" and
 * "allow-existing", and the workspace's settings (TG_ERROR_IO, TG_ERROR_FORMAT). */
TG_API tg_status tg_kube_apply_checker_new(tg_checker **checker, const tg_options *options, tg_error **error);

/* Calls reconcile, get, list, history and patch. Reads the options "namespace", "max-steps" (below 2 is
 * TG_ERROR_ARGUMENT), "confirmations", "child-kind" and "timeout", and the workspace's settings. */
TG_API tg_status tg_kube_converge_checker_new(tg_checker **checker, tg_str api_version, tg_str kind,
                                              tg_str name, const tg_options *options, tg_error **error);

/* The library's own client. */
typedef struct tg_kube_cluster tg_kube_cluster;

/* Connects to the cluster that "kubeconfig", "context" or "in-cluster" names. It fails as
 * tg_kube_apply_check does. `cancel` must outlive the cluster. */
TG_API tg_status tg_kube_cluster_open(tg_kube_cluster **cluster, const tg_options *options, tg_cancel *cancel,
                                      tg_error **error);

/* Does the call that is open in the checker's lane 0, and replies to it: as unsupported, if it is "render" or
 * "reconcile". On failure the call stays open, so the findings are unjudged. */
TG_API tg_status tg_kube_cluster_answer(tg_kube_cluster *cluster, tg_checker *checker, tg_error **error);

/* Deletes exactly the objects that this handle created, unless it was opened with "keep", and takes back its
 * nudge, even after a cancellation. Gives the checker's findings, with a warning for each thing that remains.
 */
TG_API tg_status tg_kube_cluster_finish(tg_kube_cluster *cluster, const tg_checker *checker,
                                        tg_findings **findings, tg_error **error);

/* Deletes nothing in the cluster. */
TG_API void tg_kube_cluster_free(tg_kube_cluster *cluster);

#ifdef __cplusplus
}
#endif

#endif
