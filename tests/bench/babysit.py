"""One thread tends 200 pull requests on a stand-in for GitHub."""

import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import REPOSITORY, Bench, Comparison, Program

PULLS = 200
POLLS = 5


def comparisons(bench: Bench) -> Iterator[Comparison]:
    sys.path.append(str(REPOSITORY / "tests" / "e2e"))
    servers = importlib.import_module("forge_servers")
    server = servers.Server("github")
    server.description.document = {"paths": {}}
    for number in range(1, PULLS + 1):
        head = bench.random.randbytes(20).hex()
        runs = [
            servers.check_run(None, f"job {job}", job) | {"status": "in_progress"} for job in range(1, 21)
        ]
        server.routes |= {
            f"GET /pulls/{number}": server.pull | {"head": {"ref": f"work{number}", "sha": head}},
            f"GET /commits/{head}/status": servers.listed("statuses"),
            f"GET /commits/{head}/check-runs": servers.listed("check_runs", *runs),
            f"GET /commits/{head}/check-suites": servers.listed("check_suites"),
        }

    def require_repeats_unchanged(_output: str) -> None:
        fetched = [name for name, _, status, _ in server.requests if status != 304]
        if len(fetched) != len(set(fetched)):
            raise RuntimeError("an unchanged reply was fetched again")
        print(f"  {len(server.requests)} requests; all but {len(fetched)} first reads were 304s")

    program = bench.compile_c(Path(__file__).with_name("babysit_tender.c"))
    words = [str(program), server.url, str(PULLS), str(POLLS)]
    # The peer makes the same six requests for each poll, on one connection, and reads none of the replies.
    paths = [
        route.removeprefix("GET ")
        for route in server.routes
        if route.startswith(("GET /pulls/", "GET /commits/"))
    ]
    paths = paths[-4 * PULLS :] + ["/rules/branches/main", "/branches/main"] * PULLS
    urls = bench.scratch / "urls"
    urls.write_text("".join(f"url = {server.url}/api/v3/repos/o/r{path}\n" for path in paths * POLLS))
    yield Comparison(
        f"{POLLS} polls of {PULLS} pull requests on one thread",
        Program("tg_babysitter_step", words, before=server.requests.clear, check=require_repeats_unchanged),
        Program("curl", ["curl", "--silent", "--noproxy", "*", "--config", urls]),
        max_time_ratio=1.5,
    )
    server.shutdown()
