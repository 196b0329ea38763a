"""One real apiserver for a whole run, and a namespace in it for each test."""

import contextlib
import fcntl
import json
import os
import secrets
import time
from pathlib import Path

import pytest
from apiserver import apiserver, program

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "kube"


@pytest.fixture(scope="session")
def kubeconfig(tmp_path_factory):
    """The first xdist worker to ask starts the server, and stops it once the others have finished."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cluster"
    folder.mkdir(exist_ok=True)
    path = folder / "kubeconfig"
    with (
        (folder / "start").open("w") as start,
        (folder / "use").open("w") as use,
        contextlib.ExitStack() as stack,
    ):
        fcntl.flock(start, fcntl.LOCK_EX)
        fcntl.flock(use, fcntl.LOCK_SH)
        is_owner = not path.exists()
        if is_owner:
            stack.enter_context(apiserver(folder))
        fcntl.flock(start, fcntl.LOCK_UN)
        yield path
        if is_owner:
            fcntl.flock(use, fcntl.LOCK_EX)
            path.unlink()


class Kube:
    def __init__(self, project, kubeconfig):
        self.project = project
        self.kubeconfig = kubeconfig
        self.namespace = "test-" + secrets.token_hex(6)
        folders = [str(Path(program(name)).parent) for name in ("kubectl", "helm", "etcd", "kube-apiserver")]
        project.env |= {
            "PATH": os.pathsep.join([*folders, project.env["PATH"]]),
            "KUBECACHEDIR": str(kubeconfig.parent / "kubectl"),
            "KUBECONFIG": os.devnull,
        }
        project.env.pop("KUBERNETES_SERVICE_HOST", None)
        self.kubectl("create", "namespace", self.namespace)

    def kubectl(self, *words, **options):
        flags = [f"--kubeconfig={self.kubeconfig}", f"--namespace={self.namespace}"]
        return self.project.execute("kubectl", *flags, *words, **options).stdout

    def create(self, *objects):
        self.kubectl("create", "-f", "-", input="\n".join(map(json.dumps, objects)))

    def get(self, name):
        return json.loads(self.kubectl("get", name, "-o", "json"))

    def names(self, kinds):
        return self.kubectl("get", kinds, "-o", "name").split()

    def words(self, subcommand, *words):
        return ["kube", subcommand, "--json", "--kubeconfig", self.kubeconfig, "-n", self.namespace, *words]

    def check(self, subcommand, *words, **options):
        return Result(self.project.truegreen(*self.words(subcommand, *words), **options))

    def apply(self, *objects, flags=(), expect=0):
        text = "\n".join(map(json.dumps, objects))
        return self.check("apply-check", "-f", "-", *flags, input=text, expect=expect)

    def render(self, script, *flags, expect=0):
        return self.check("apply-check", "--render", script, *flags, expect=expect)


class Result:
    def __init__(self, done):
        self.output = done.stdout + done.stderr
        self.json = json.loads(done.stdout)
        self.findings = self.json["findings"]
        self.kinds = {finding["subject"].rpartition("/")[2]: finding["kind"] for finding in self.findings}

    def about(self, name):
        """All that was said about one object."""
        return "\n".join(
            finding["message"] + "\n" + finding.get("diff", "")
            for finding in self.findings
            if finding["subject"].endswith("/" + name)
        )


@pytest.fixture
def kube(project, kubeconfig):
    return Kube(project, kubeconfig)


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def deployment(name, **container):
    template = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "main", "image": "example:1", **container}]},
    }
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def definition(group):
    status = {"type": "object", "properties": {"observedGeneration": {"type": "integer"}}}
    schema = {
        "type": "object",
        "x-kubernetes-preserve-unknown-fields": True,
        "properties": {"status": status},
    }
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"gadgets.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Gadget", "plural": "gadgets"},
            "versions": [version | {"subresources": {"status": {}}}],
        },
    }


def printing(*objects):
    """A shell command that prints these, with the $(commands) and $variables in them expanded."""
    return "cat <<END\n" + "\n".join(map(json.dumps, objects)) + "\nEND\n"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
