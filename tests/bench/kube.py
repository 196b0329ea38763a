"""apply-check beside three batched server-side applies by kubectl."""

import json
import shlex
import subprocess
from collections.abc import Iterator

from apiserver import apiserver, program
from harness import Bench, Comparison, Program


def write_manifest(bench: Bench, count: int) -> str:
    documents = (
        f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings-{index}\n"
        "  labels:\n    app: shop\ndata:\n"
        + "".join(f"  key{key}: v{bench.random.getrandbits(96):x}\n" for key in range(5))
        for index in range(count)
    )
    (bench.scratch / f"{count}.yaml").write_text("---\n".join(documents))
    return f"{count}.yaml"


def comparisons(bench: Bench) -> Iterator[Comparison]:
    with apiserver(bench.scratch / "cluster") as kubeconfig:
        kubectl = [
            program("kubectl"),
            f"--kubeconfig={kubeconfig}",
            f"--cache-dir={bench.scratch / 'kubectl'}",
        ]

        def empty_cluster() -> None:
            collection = "/api/v1/namespaces/default/configmaps"
            subprocess.run([*kubectl, "delete", "--raw", collection], check=True, capture_output=True)

        def ours(count: int, *flags: str) -> Program:
            def require_all_checked(output: str) -> None:
                if json.loads(output)["idempotent"] != count:
                    raise RuntimeError(f"not every object was checked:\n{output}")

            words = [
                "kube",
                "apply-check",
                "--json",
                f"--kubeconfig={kubeconfig}",
                "-f",
                write_manifest(bench, count),
            ]
            name = " ".join([f"apply-check, {count}", *flags])
            return Program(
                name, [bench.truegreen, *words, *flags], before=empty_cluster, check=require_all_checked
            )

        small, kept = ours(200), ours(200, "--keep")
        apply = shlex.join([*kubectl, "apply", "--server-side", "--force-conflicts", "-f", "200.yaml"])
        script = f"{apply} && {apply} && sleep 1.1 && {apply}"
        peer = Program("kubectl apply, 3 times", ["sh", "-c", script], before=empty_cluster)
        bench.measure(peer)  # Fills kubectl's cache, and warms the server.
        yield Comparison(
            "200 objects, left in place as kubectl leaves them", kept, peer, max_time_ratio=1 / 2
        )
        yield Comparison(
            "2,000 objects beside 200, deleted afterwards", ours(2000), small, max_time_ratio=10, rounds=1
        )
