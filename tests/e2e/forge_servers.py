"""GitHub and GitLab on loopback, checked against their API descriptions where ../shared has those."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

DESCRIPTIONS = Path(__file__).resolve().parents[3] / "shared" / "data" / "forges"
TOKEN = "s3cret-forge-token"
HEAD, LANDED = "a" * 40, "b" * 40
TYPES = {"string": str, "integer": int, "number": int | float, "boolean": bool, "array": list, "object": dict}


class Description:
    """Replies hold only the fields that matter, so this checks the names and values of those."""

    def __init__(self, forge):
        file = DESCRIPTIONS / f"{forge}-subset.json"
        self.document = json.loads(file.read_text()) if file.exists() else {"paths": {}}

    def resolve(self, node):
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self.document
            for key in keys:
                node = node[key]
        return node

    def faults(self, schema, value, where):
        schema = self.resolve(schema)
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return min((self.faults(choice, value, where) for choice in choices), key=len)
        if value is None or "allOf" in schema:
            return []
        # GitLab's description gives the item's schema for some lists.
        if isinstance(value, list):
            return [
                fault for item in value for fault in self.faults(schema.get("items", schema), item, where)
            ]
        if not isinstance(value, TYPES.get(schema.get("type"), object)) or value not in schema.get(
            "enum", [value]
        ):
            return [f"{where} cannot be {value!r}"]
        known = schema.get("properties")
        return [
            fault
            for name in (value if known else ())
            for fault in (
                self.faults(known[name], value[name], name) if name in known else [f"no field {name}"]
            )
        ]

    def check(self, method, path, query, body, status, reply):
        for template, operations in self.document["paths"].items():
            operation = operations.get(method.lower())
            if not operation or not re.fullmatch("(/api/v3)?" + re.sub("{.*?}", "[^/]+", template), path):
                continue
            parameters = [self.resolve(parameter) for parameter in operation.get("parameters", [])]
            names = {parameter["name"] for parameter in parameters} | {"page", "per_page"}
            faults = [f"no parameter {name}" for name in query if name not in names]
            request = operation.get("requestBody") or next((p for p in parameters if p["in"] == "body"), {})
            for holder, value in ((request, body), (operation["responses"].get(str(status), {}), reply)):
                holder_ = self.resolve(holder)
                schema = holder_.get("content", {}).get("application/json", holder_).get("schema", {})
                faults += self.faults(schema, value, path)
            return faults
        return []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        query = dict(parse_qsl(url.query))
        name = f"{self.command} {re.sub(server.prefix, '', url.path)}"
        reply = server.routes.get(name, (404, {"message": "Not Found"}))
        reply = reply(body or query) if callable(reply) else reply
        status, reply, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        if status == 200 and self.command == "GET":
            headers = headers | {"ETag": f'"{hashlib.sha256(data).hexdigest()}"'}
        if "ETag" in headers and self.headers.get("If-None-Match") == headers["ETag"]:
            status, data = 304, b""
        elif status != 404 and not isinstance(reply, bytes):
            server.faults += server.description.check(self.command, url.path, query, body, status, reply)
        server.requests.append((name, body, status, str(self.headers)))
        if status == 0:
            self.close_connection = True
            return
        self.send_response(status)
        for header, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(header, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A route is a reply, a (status, reply[, headers]), or a function from the request to either."""

    def __init__(self, forge):
        super().__init__(("127.0.0.1", 0), Handler)
        self.forge, self.description = forge, Description(forge)
        self.prefix = "^/api/v3(/repos/o/r)?|^/api/v4(/projects/o%2Fr)?"
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults, self.comments = [], [], []
        self.routes = self.github() if forge == "github" else self.gitlab()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def bodies(self, name):
        return [body for asked, body, *_ in self.requests if asked == name]

    def comment(self, body):
        self.comments.append(body)
        return 201, body

    def github(self):
        self.pull = {"state": "open", "title": "Add it", "user": {"login": "robot", "type": "User"}}
        self.pull |= {
            "head": {"ref": "work", "sha": HEAD},
            "base": {"ref": "main"},
            "merge_commit_sha": "c" * 40,
        }
        routes = {"GET /user": {"login": "robot"}, "GET /pulls/1": self.pull, "GET /pulls/1/files": []}
        routes |= {"GET /issues/1/comments": self.comments, "POST /issues/1/comments": self.comment}
        routes |= {"GET /rules/branches/main": [], "GET /branches/main": {"name": "main"}}
        for commit in (HEAD, LANDED):
            routes[f"GET /commits/{commit}/status"] = {"state": "pending", "total_count": 0, "statuses": []}
            routes[f"GET /commits/{commit}/check-runs"] = listed("check_runs", check_run("success"))
            routes[f"GET /commits/{commit}/check-suites"] = listed(
                "check_suites", {"id": 9, "status": "queued"}
            )
        return routes | {
            "PUT /pulls/1/merge": {"merged": True, "sha": LANDED},
            "GET /actions/runs": listed("workflow_runs"),
        }

    def gitlab(self):
        self.pull = {"state": "opened", "title": "Add it", "author": {"username": "robot"}, "sha": HEAD}
        self.pull |= {"source_branch": "work", "target_branch": "main", "detailed_merge_status": "mergeable"}
        self.pipelines = {
            commit: [{"id": 1, "status": "success", "source": "push"}] for commit in (HEAD, LANDED)
        }
        return {
            "GET /user": {"username": "robot"},
            "GET /pipelines": lambda query: self.pipelines.get(query["sha"], []),
            "GET /merge_requests/1": self.pull,
            "GET /merge_requests/1/diffs": [],
            "GET /merge_requests/1/notes": self.comments,
            "POST /merge_requests/1/notes": self.comment,
            "PUT /merge_requests/1/merge": {"state": "merged", "sha": HEAD, "squash_commit_sha": LANDED},
        }


def listed(name, *items):
    return {"total_count": len(items), name: list(items)}


def check_run(conclusion, name="tests", number=1):
    return {
        "id": number,
        "name": name,
        "status": "completed",
        "conclusion": conclusion,
        "check_suite": {"id": number},
    }
