"""`truegreen kube converge-check`, on a real apiserver."""

import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from apiserver import running
from kube_support import config_map, definition, deployment

PRELUDE = """
    k() { kubectl -n $TRUEGREEN_NAMESPACE "$@"; }
    set_to() { k patch configmap $1 --field-manager=${3:-operator} -p '{"data": {"value": "'$2'"}}'; }
"""


def reconcile(kube, script, steps=2, expect=0, target="configmap/owner"):
    return kube.check(
        "converge-check", target, "--reconcile", PRELUDE + script, "--max-steps", steps, expect=expect
    )


def create_family(kube):
    kube.create(config_map("owner", value=""), config_map("stranger"))
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "owner"}
    child = config_map("child", value="")
    child["metadata"]["ownerReferences"] = [owner | {"uid": kube.get("configmap/owner")["metadata"]["uid"]}]
    kube.create(child)


@contextlib.contextmanager
def controller_manager(kube, controllers):
    flags = [f"--kubeconfig={kube.kubeconfig}", "--secure-port=0", "--leader-elect=false"]
    with running(kube.project.state, "kube-controller-manager", *flags, f"--controllers={controllers}"):
        yield


def test_a_reconciler_that_writes_once_converges_in_two_steps(kube):
    create_family(kube)
    result = reconcile(kube, "set_to owner ready; set_to stranger $TRUEGREEN_PASS")
    assert (result.findings, result.json["passes"], result.json["children"]) == ([], 3, 1)


def test_a_restamp_is_a_storm_on_the_object_and_on_its_child(kube):
    create_family(kube)
    result = reconcile(
        kube, "set_to owner $(date -u +%FT%TZ); set_to child a; set_to child b rival", 3, expect=1
    )
    assert result.kinds == {"owner": "write-storm", "child": "write-storm"}
    for words in ("data.value rewritten by operator", "a timestamp", "@@ pass 2", "@@ pass 3"):
        assert words in result.about("owner")
    assert "A-B-A cycle in data.value. Likely cause: a fight" in result.about("child")
    assert "by operator, rival" in result.about("child")


def test_the_confirming_pass_must_be_quiet_too(kube):
    kube.create(config_map("owner", value=""))
    assert "3 passes" in reconcile(kube, "[ $TRUEGREEN_PASS != 3 ] || set_to owner late", expect=1).about(
        "owner"
    )


def test_errors_and_requeues_are_not_convergence(kube):
    kube.create(config_map("owner", value=""))
    assert "failed on pass 2" in reconcile(kube, "[ $TRUEGREEN_PASS = 1 ]", expect=1).about("owner")
    assert reconcile(kube, "exit 75", expect=1).kinds == {"owner": "endless-requeue"}
    assert "at least 2" in reconcile(kube, "true", steps=1, expect=2).output
    assert "does not exist" in reconcile(kube, "true", target="ConfigMap/typo", expect=2).output
    assert "no kind called" in reconcile(kube, "true", target="configmop/owner", expect=2).output


def test_finished_deletion_is_a_steady_state(kube):
    kube.create(config_map("owner", value=""))
    assert reconcile(kube, "k delete configmap owner --ignore-not-found").kinds == {"owner": "deleted"}


def test_children_that_cannot_be_listed_leave_it_unjudged(kube):
    kube.create(config_map("owner", value=""))
    kube.kubectl("create", "role", "reader", "--verb=get,list", "--resource=configmaps")
    kube.kubectl("create", "rolebinding", "reader", "--role=reader", "--user=reader")
    limited = kube.kubeconfig.read_text().replace('"token"', '"as": "reader", "token"')
    kube.kubeconfig = kube.project.write("limited", limited)
    assert reconcile(kube, "true", expect=2).kinds == {"owner": "unobserved"}
    kube.check("converge-check", "cm/owner", "--reconcile", "true", "--child-kind", "cm")


def test_a_running_controller_that_restamps_when_woken_is_a_storm(kube):
    kube.create(config_map("owner", value=""))
    assert kube.check("converge-check", "cm/owner").kinds == {"owner": "unconfirmed"}
    # It wakes only when an annotation changes, so nothing but a nudge shows its fault.
    controller = """
        k get configmap owner --watch -o jsonpath='{.metadata.annotations}{"\\n"}' | while read -r seen; do
            [ "$seen" = "${last-unset}" ] || { set_to owner $(date +%s%N); echo awake; }
            last=$seen
        done
    """
    env = kube.project.env | {"KUBECONFIG": str(kube.kubeconfig), "TRUEGREEN_NAMESPACE": kube.namespace}
    words = ["sh", "-c", PRELUDE + controller]
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            while process.stdout.readline() not in (b"awake\n", b""):
                pass
            result = kube.check(
                "converge-check", "cm/owner", "--max-steps", 3, "--confirmations", 8, expect=1
            )
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert "data.value rewritten by operator" in result.about("owner")
    assert "annotations" not in kube.get("configmap/owner")["metadata"]


def test_quiet_without_a_caught_up_generation_is_red(kube):
    group = f"{kube.namespace}.example.test"
    gadget = {"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": "idle"}, "spec": {}}
    kube.apply(definition(group), gadget, flags=["--keep"])
    result = kube.check("converge-check", f"gadgets.{group}/idle", "--timeout", "1s", expect=1)
    assert result.kinds == {"idle": "stale-generation"}


@pytest.mark.parametrize("count", [1, pytest.param(20, marks=pytest.mark.full)])
def test_the_real_controller_manager(kube, count):
    names = [f"web-{number}" for number in range(count)]
    kube.create(*map(deployment, names))
    aggregated = {
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": kube.namespace},
        "aggregationRule": {
            "clusterRoleSelectors": [{"matchLabels": {"kubernetes.io/bootstrapping": "rbac-defaults"}}]
        },
        "rules": [],
    }

    def converge(name):
        return kube.check("converge-check", f"deploy/{name}", "--timeout", "5m", "--max-steps", 30)

    with (
        controller_manager(kube, "deployment,replicaset,clusterrole-aggregation"),
        ThreadPoolExecutor(5) as pool,
    ):
        for result in pool.map(converge, names):
            assert (result.findings, result.json["children"]) == ([], 1)
        applied = kube.apply(
            *(deployment(f"applied-{name}") for name in names), aggregated, flags=["--applies=6"], expect=1
        )
    assert applied.kinds == {kube.namespace: "field-fight"}
    assert "clusterrole-aggregation-controller" in applied.about(kube.namespace)
