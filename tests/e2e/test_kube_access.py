"""Which cluster the Kubernetes checks use, and how they log in to it."""

import base64
import json
import select
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from apiserver import write_kubeconfig
from kube_support import config_map, printing


@pytest.fixture
def reach(kube):
    """Asks for an object that is not there, which only a client that has logged in is told."""
    config = json.loads(kube.kubeconfig.read_text())
    for name in ("apiserver.crt", "admin.crt", "admin.key"):
        shutil.copy(kube.kubeconfig.parent / name, kube.project.state)

    def attempt(user=None, **cluster):
        cluster = config["clusters"][0]["cluster"] | {key.replace("_", "-"): cluster[key] for key in cluster}
        path = write_kubeconfig(kube.project.state / "config", cluster, user or config["users"][0]["user"])
        return kube.project.truegreen(
            "kube", "converge-check", "--kubeconfig", path, "cm/none", expect=2
        ).stderr

    attempt.token = config["users"][0]["user"]["token"]
    return attempt


ADMITTED = "ConfigMap/default/none does not exist"


def test_every_kind_of_credential_logs_in(kube, reach):
    def data(name):
        return base64.b64encode((kube.project.state / name).read_bytes()).decode()

    (kube.project.state / "token").write_text(reach.token + "\n")
    assert ADMITTED in reach({"tokenFile": "token"}, certificate_authority="apiserver.crt")
    assert ADMITTED in reach({"client-certificate": "admin.crt", "client-key": "admin.key"})
    assert ADMITTED in reach(
        {"client-certificate-data": data("admin.crt"), "client-key-data": data("admin.key")},
        certificate_authority="",
        certificate_authority_data=data("apiserver.crt"),
    )
    refused = reach({"token": "wrong-token"})
    assert "HTTP 401" in refused and "wrong-token" not in refused
    assert 'User "nobody" cannot get' in reach({"token": reach.token, "as": "nobody"})


def test_a_plugin_runs_again_when_its_token_is_refused(kube, reach):
    plugin = kube.project.state / "plugin"
    plugin.write_text(
        '#!/bin/sh\n[ -e "$1" ] || TOKEN=expired\necho "$KUBERNETES_EXEC_INFO" >"$1"\n'
        + printing({"kind": "ExecCredential", "status": {"token": "$TOKEN"}})
    )
    plugin.chmod(0o700)
    command = {"command": "./plugin", "args": ["info"], "env": [{"name": "TOKEN", "value": reach.token}]}
    assert ADMITTED in reach({"exec": command | {"provideClusterInfo": True}})
    info = json.loads((kube.project.root / "info").read_text())
    assert info["spec"]["cluster"]["server"].startswith("https://127.0.0.1:")


def test_the_server_is_verified(reach):
    assert "certificate" in reach(certificate_authority="admin.crt")
    assert ADMITTED in reach(certificate_authority="", insecure_skip_tls_verify=True)
    assert ADMITTED in reach(tls_server_name="kubernetes.default.svc")
    assert "other.test" in reach(tls_server_name="other.test")


def test_the_ambient_context_is_never_used(kube):
    kube.project.env["KUBECONFIG"] = str(kube.kubeconfig)
    kube.project.write("in.json", json.dumps(config_map("ambient")))
    for flags in ([], ["--kubeconfig", ""], ["--context", ""]):
        for words in (["apply-check", "--keep", "-f", "in.json"], ["converge-check", "cm/ambient"]):
            done = kube.project.truegreen("kube", *words, "-n", kube.namespace, *flags, expect=2)
            assert "never uses the ambient context" in done.stderr
    assert kube.names("configmaps") == []


def test_a_context_comes_from_merged_files_and_reaches_the_render_command(kube):
    context = {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": kube.namespace}}
    first = kube.project.write("first", json.dumps({"current-context": "other", "contexts": [context]}))
    kube.project.env["KUBECONFIG"] = f"{first}:missing:{kube.kubeconfig}"
    script = printing(config_map("in-$(kubectl config current-context)"))
    kube.project.truegreen("kube", "apply-check", "--context", "test", "--keep", "--render", script)
    assert kube.names("configmaps") == ["configmap/in-test"]


def test_a_proxy_carries_the_connection(kube, reach):
    server = urlsplit(json.loads(kube.kubeconfig.read_text())["clusters"][0]["cluster"]["server"])
    tunnels = []

    class Tunnel(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            tunnels.append(self.path)
            self.send_response(200)
            self.end_headers()
            with socket.create_connection((server.hostname, server.port)) as far:
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with ThreadingHTTPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        assert ADMITTED in reach(proxy_url=f"http://127.0.0.1:{proxy.server_port}")
        proxy.shutdown()
    assert set(tunnels) == {server.netloc}
