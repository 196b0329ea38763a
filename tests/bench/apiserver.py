"""A real etcd and kube-apiserver on loopback, for the tests and the benchmark."""

import contextlib
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2] / "build" / "tools" / "kubernetes" / "bin"


def program(name: str) -> str:
    folders = [os.environ.get("KUBEBUILDER_ASSETS"), str(INSTALLED), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(filter(None, folders)))
    if not found:
        raise RuntimeError(f"there is no {name}; ./dev test installs it")
    return found


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@contextlib.contextmanager
def running(folder: Path, name: str, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    with (folder / f"{name}.log").open("wb") as log:
        server = subprocess.Popen([program(name), *flags], cwd=folder, stdout=log, stderr=log)
    try:
        yield server
    finally:
        server.kill()
        server.wait()


def write_kubeconfig(path: Path, cluster: dict[str, object], user: dict[str, object]) -> Path:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
    }
    path.write_text(json.dumps(config))
    return path


def is_ready(url: str, token: str, authority: Path) -> bool:
    try:
        handler = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), handler)
        for path in ("/readyz", "/api/v1/namespaces/default"):
            opener.open(
                urllib.request.Request(url + path, headers={"Authorization": f"Bearer {token}"})
            ).close()
    except OSError:
        return False
    return True


@contextlib.contextmanager
def apiserver(folder: Path) -> Iterator[Path]:
    """Gives an administrator's kubeconfig. Beside it, admin.crt and admin.key also log in."""
    folder.mkdir(exist_ok=True)
    client, peer, port = free_ports(3)
    etcd, peers, url = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}", f"https://127.0.0.1:{port}"
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout admin.key -out admin.crt"
    subprocess.run(
        [*certify.split(), "-subj", "/O=system:masters/CN=admin"], cwd=folder, check=True, capture_output=True
    )
    etcd_flags = f"""--data-dir=etcd --listen-client-urls={etcd} --advertise-client-urls={etcd}
        --listen-peer-urls={peers} --initial-advertise-peer-urls={peers} --unsafe-no-fsync
        --initial-cluster=default={peers}"""
    server_flags = f"""--etcd-servers={etcd} --secure-port={port} --cert-dir=. --bind-address=127.0.0.1
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens.csv
        --client-ca-file=admin.crt --authorization-mode=RBAC --disable-admission-plugins=ServiceAccount
        --service-account-key-file=admin.key --service-account-signing-key-file=admin.key
        --service-account-issuer={url}"""
    with (
        running(folder, "etcd", *etcd_flags.split()),
        running(folder, "kube-apiserver", *server_flags.split()) as server,
    ):
        deadline = time.monotonic() + 300
        while not is_ready(url, token, folder / "apiserver.crt"):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((folder / "kube-apiserver.log").read_text()[-4000:])
            time.sleep(0.2)
        cluster: dict[str, object] = {"server": url, "certificate-authority": str(folder / "apiserver.crt")}
        yield write_kubeconfig(folder / "kubeconfig", cluster, {"token": token})
