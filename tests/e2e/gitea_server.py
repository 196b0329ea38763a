"""A real Gitea on loopback, and a repository on it whose CI really runs."""

import itertools
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from pathlib import Path

SETTINGS = """
RUN_USER={user}
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT={port}
ROOT_URL=http://127.0.0.1:{port}/
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
SQLITE_TIMEOUT=20000
[security]
INSTALL_LOCK=true
[cron.update_checker]
ENABLED=false
[mirror]
ENABLED=false
[picture]
DISABLE_GRAVATAR=true
ENABLE_FEDERATED_AVATAR=false
[repository]
DISABLE_MIGRATIONS=true
[log]
LEVEL=Error
"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "timed out"
        time.sleep(0.05)
    return value


class Gitea:
    def __init__(self):
        installed = shutil.which("gitea")
        assert installed, "gitea is not on PATH; ./dev test installs it"
        # Gitea refuses to run as root, and another user may not be able to reach the installed file.
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.home = Path(tempfile.mkdtemp(prefix="truegreen-gitea-", dir="/tmp"))
        program = shutil.copy(installed, self.home)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (self.home / "app.ini").write_text(SETTINGS.format(user=account.pw_name, port=port))
        options = {"cwd": self.home, "env": {"HOME": self.home, "USER": account.pw_name, "PATH": os.defpath}}
        if os.geteuid() == 0:
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (self.home, self.home / "app.ini"):
                os.chown(path, account.pw_uid, account.pw_gid)
        gitea = [program, "-w", self.home, "-c", self.home / "app.ini"]
        subprocess.run([*gitea, "migrate"], check=True, capture_output=True, **options)
        self.tokens = {}
        for name in ("robot", "person"):
            create = f"admin user create --username {name} --email {name}@example.com --random-password"
            words = [*gitea, *create.split(), "--must-change-password=false", "--access-token"]
            said = subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout
            self.tokens[name] = next(word for word in said.split() if len(word) == 40)
        self.url = f"http://127.0.0.1:{port}"
        self.numbers = itertools.count()
        self.process = subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **options)

    def is_up(self):
        assert self.process.poll() is None, "gitea has exited"
        try:
            return self.api("GET", "/version")
        except urllib.error.URLError:
            return False

    def api(self, method, path, body=None, user="robot"):
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1{path}", data, headers, method=method)
        with DIRECT.open(request, timeout=120) as reply:
            return json.loads(reply.read() or "null")

    def stop(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.home, ignore_errors=True)


class Repository:
    """A private repository, cloned into a project. Its CI fails while the tree has a file named `bug`."""

    def __init__(self, gitea, project):
        self.gitea, self.project = gitea, project
        name = f"project{next(gitea.numbers)}"
        self.name = f"robot/{name}"
        settings = {"name": name, "private": True, "auto_init": True, "default_branch": "main"}
        gitea.api("POST", "/user/repos", settings | {"readme": "Default"})
        self.api("PUT", "/collaborators/person", {"permission": "write"})
        remote = gitea.url.replace("//", f"//person:{gitea.tokens['person']}@")
        project.env |= {"TRUEGREEN_FORGE_TOKEN": gitea.tokens["robot"], "no_proxy": "127.0.0.1"}
        self.shell(f"git clone -q {remote}/{self.name}.git .")
        self.judged = {self.api("GET", "/branches/main")["commit"]["id"]}
        self.stopping = threading.Event()
        self.ci = threading.Thread(target=self.run_ci)

    def api(self, method, path, body=None, user="robot"):
        return self.gitea.api(method, f"/repos/{self.name}{path}", body, user)

    def shell(self, script):
        return self.project.execute("sh", "-ec", script).stdout.strip()

    def push(self, branch, change):
        start = f"git checkout -qB {branch} origin/main"
        finish = "git add -A; git commit -qm change; git push -q origin HEAD; git rev-parse HEAD"
        return self.shell(f"{start}; {change}; {finish}")

    def open_pull(self, user="robot"):
        self.api("POST", "/pulls", {"head": "work", "base": "main", "title": "Add the feature"}, user)

    def post_status(self, commit, state, context="tests"):
        status = {"state": state, "context": context, "target_url": f"{self.gitea.url}/ci/{commit}"}
        self.api("POST", f"/statuses/{commit}", status)

    def comments(self, number):
        return [comment["body"] for comment in self.api("GET", f"/issues/{number}/comments")]

    def run_ci(self):
        while not self.stopping.wait(0.3):
            for branch in self.api("GET", "/branches"):
                if (commit := branch["commit"]["id"]) not in self.judged:
                    self.judged.add(commit)
                    names = {entry["name"] for entry in self.api("GET", f"/contents?ref={commit}")}
                    is_red = "bug" in names or (branch["name"] == "main" and "bug-on-main" in names)
                    self.post_status(commit, "failure" if is_red else "success")

    def babysit(self, *words, **options):
        site = ["--forge", "gitea", "--url", self.gitea.url, "--repo", self.name]
        pace = ["--poll", "300ms", "--steady", "300ms", "--ci-grace", "60s", "--deadline", "2m"]
        return self.project.json("babysit", *site, *pace, *words, **options)
