"""The Kubernetes checks from each binding, on a real apiserver."""

import itertools
import json
from datetime import timedelta

import pytest
import truegreen as tg
from conftest import REPOSITORY
from kube_support import config_map, printing

pytestmark = pytest.mark.packaging

# What the Python and Rust clients both do, and what comes of it.
EXPECTED = [
    "red volatile-field",
    "green ",
    "red endless-requeue",
    "green unconfirmed",
    "unjudged already-exists",
    "red reconcile-error",
]


class Kubectl:
    def __init__(self, kube):
        self.run = lambda *words, **options: kube.kubectl(
            *words, "-ojson", "--show-managed-fields", **options
        )

    def get(self, name):
        return self.run("get", name.kind, name.name, "--ignore-not-found") or None

    def apply(self, name, manager, body):
        return self.run("apply", "--server-side", f"--field-manager={manager}", "-f", "-", input=body)

    def patch(self, name, body):
        self.run("patch", name.kind, name.name, "--type=merge", "-p", body)

    def list(self, namespace, kinds):
        return [("v1", "ConfigMap", self.run("get", "configmaps"))]


@pytest.fixture
def installed(kube):
    kube.project.env["PKG_CONFIG_PATH"] = str(REPOSITORY / "build/prefix/lib/pkgconfig")
    kube.project.env["TRUEGREEN_TEST_KUBECONFIG"] = str(kube.kubeconfig)
    return kube.project


def test_python(kube):
    options = {"kubeconfig": kube.kubeconfig, "namespace": kube.namespace, "max_steps": 2}
    counts, owner = itertools.count(), tg.KubeName("v1", "ConfigMap", "owner")
    results = [
        tg.kube_apply(lambda: config_map("volatile", count=str(next(counts))), **options),
        tg.kube_apply(lambda: json.dumps(config_map("owner", a="b")), client=Kubectl(kube)),
        tg.kube_converge(owner, lambda: timedelta(0), **options),
        tg.kube_converge(owner, client=Kubectl(kube)),
        tg.run_kube_apply(render=printing(config_map("owner")), **options),
        tg.run_kube_converge("cm/owner", reconcile="false", **options),
    ]
    summaries = [
        f"{each.verdict.name.lower()} {','.join(item.kind for item in each.items)}" for each in results
    ]
    assert summaries == EXPECTED

    def interrupted():
        yield config_map("temporary")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tg.kube_apply(interrupted().__next__, **options)
    assert kube.names("configmaps") == ["configmap/owner"]


def test_rust(kube, installed):
    cargo = "cargo run --quiet --locked --package=truegreen-clients --target-dir=build/cargo --bin=kube"
    done = installed.execute(*cargo.split(), kube.kubeconfig, kube.namespace, cwd=REPOSITORY)
    assert done.stdout.lower().splitlines() == EXPECTED
    assert kube.names("configmaps") == ["configmap/owner"]


def go_test(project, *words):
    module = REPOSITORY / "bindings/go/controllerruntime"
    return project.execute("go", "test", "-v", "-vet=all", "-parallel=16", *words, cwd=module).stdout


def test_go_and_controller_runtime(installed):
    assert "--- PASS: TestFakesAreRefused" in go_test(installed, "-count=1")


@pytest.mark.full
def test_each_bug_is_caught_and_each_fix_passes_twenty_times_of_twenty(installed):
    output = go_test(installed, "-count=20", "-run=TestBugsFromRealOperators")
    assert output.count("--- PASS: TestBugsFromRealOperators/") == 20 * 8
