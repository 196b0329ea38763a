"""`truegreen kube apply-check`, on a real apiserver."""

import base64
import csv
import json
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, REPOSITORY
from kube_support import FIXTURES, Result, config_map, definition, deployment, printing, wait_until

SAMPLES = REPOSITORY.parent / "shared" / "data" / "kube"


def secret(name, **members):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, **members}


def test_stable_objects_are_green_and_are_deleted(kube):
    kube.create(config_map("bystander"))
    many = [config_map(f"settings-{number}", a="1") for number in range(60)]
    result = kube.render("echo >>$STATE/renders; " + printing(deployment("web"), *many))
    assert (result.findings, result.json["idempotent"]) == ([], 61)
    assert (kube.project.state / "renders").read_text() == "\n" * 3
    assert kube.names("configmaps,deployments") == ["configmap/bystander"]


def test_each_volatile_value_is_shown_with_its_cause(kube):
    order = (
        "if [ $TRUEGREEN_PASS = 1 ]; then x=A y=B; else x=B y=A; fi; r=$(head -c 18 /dev/urandom | base64)\n"
    )
    objects = [
        config_map("dated", at="$(date -u +%FT%TZ)", same="1"),
        config_map("epoch", at="$(date +%s)"),
        config_map("random", id="$r"),
        config_map("digest", sum="$(echo $r | sha256sum | cut -c-64)"),
        config_map("late", value="$((TRUEGREEN_PASS / 3))"),
        config_map("frozen", value="$TRUEGREEN_PASS") | {"immutable": True},
        deployment("shuffled", env=[{"name": "$x"}, {"name": "$y"}]),
        deployment("ignored")
        | {"status": {"conditions": [{"type": "A", "status": "True", "message": "$r"}]}},
    ]
    result = kube.render(order + printing(*objects), expect=1)
    assert result.kinds == {item["metadata"]["name"]: "volatile-field" for item in objects[:-1]}
    for name, words in {
        "dated": "data.at. Likely cause: a timestamp",
        "epoch": "a timestamp",
        "random": "a random value",
        "digest": "digest",
        "late": 'data.value\n- "0"\n+ "1"',
        "frozen": "immutable",
        "shuffled": "containers[name=main].env. Likely cause: a reordered list",
    }.items():
        assert words in result.about(name)
    assert kube.names("configmaps,deployments") == []


def test_values_that_the_server_normalises(kube):
    policy = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "deny"}}
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "example:1"}]}
    job = {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": "job"},
        "spec": {"template": {"spec": pod}},
    }
    result = kube.apply(
        policy | {"spec": {"podSelector": {}, "ingress": []}},
        secret("nulled", data={"a": None}),
        job,
        expect=1,
    )
    assert result.kinds == {"deny": "needless-write", "nulled": "needless-write", "job": "one-time-write"}
    assert "an empty list that the server normalises, at spec.ingress." in result.about("deny")
    assert "a null" in result.about("nulled")
    assert result.findings[-1]["severity"] == "warning"


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the public samples are not here")
def test_the_public_samples_get_their_expected_verdicts(kube):
    result = kube.check("apply-check", "-f", SAMPLES, expect=1)
    with (SAMPLES / "expected-1.34.3.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    unstable = {
        "c" + Path(row["file"]).stem: "needless-write" for row in rows if row["idempotent_gap_1.1s"] == "no"
    }
    assert result.kinds == unstable | {"c44-job": "one-time-write"}
    assert result.json["objects"] == len(rows)


def test_secrets_are_never_shown(kube):
    encoded = "$(printf hunter2-$TRUEGREEN_PASS | base64)"
    annotated = secret("annotated")
    annotated["metadata"]["annotations"] = {"copy": "hunter2 in an annotation $TRUEGREEN_PASS"}
    objects = [
        secret("plain", stringData={"password": "hunter2-$TRUEGREEN_PASS"}),
        secret("encoded", data={"password": encoded}),
        annotated,
        config_map("copy", url="db://user:hunter2-$TRUEGREEN_PASS@db"),
        secret("refused", stringData={"pin": 987654321}),
    ]
    result = kube.render(printing(*objects), expect=2)
    assert set(result.kinds) == {"plain", "encoded", "annotated", "copy", "refused"}
    assert "data.password\n- (hidden)\n+ (hidden)" in result.about("plain")
    for leak in ("hunter2", base64.b64encode(b"hunter").decode(), "987654321"):
        assert leak not in result.output


def test_objects_that_come_and_go_are_findings(kube):
    result = kube.render(printing(config_map("run-$((TRUEGREEN_PASS / 3))")), expect=1)
    assert "vanished in render 3" in result.about("run-0")
    assert "appeared in render 3" in result.about("run-1")
    assert kube.names("configmaps") == []


def test_other_writers_are_not_blamed_but_a_fight_is_named(kube):
    meddle = """
        patch() { kubectl -n $TRUEGREEN_NAMESPACE patch --field-manager=rival --type=merge "$@" >&2; }
        if [ $TRUEGREEN_PASS != 1 ]; then
            patch configmap labelled -p '{"data": {"theirs": "'$TRUEGREEN_PASS'"}}'
            patch configmap contested -p '{"data": {"a": "theirs"}}'
        fi
        if [ $TRUEGREEN_PASS = 2 ]; then patch configmap edited -p '{"data": {"a": "theirs"}}'; fi
    """
    objects = [config_map(name, a="ours") for name in ("labelled", "contested", "edited")]
    result = kube.render(meddle + printing(*objects), expect=1)
    assert result.kinds == {"contested": "field-fight", "edited": "field-taken"}
    assert "A fight with rival over data.a" in result.about("contested")
    assert [finding["severity"] for finding in result.findings] == ["error", "warning"]


def test_existing_objects_are_refused_unless_allowed_and_never_deleted(kube):
    kube.create(config_map("live", password="old"))
    others = [config_map(f"new-{number}") for number in range(20)]
    assert kube.apply(config_map("live", password="new"), *others, expect=2).kinds == {
        "live": "already-exists"
    }
    assert kube.get("configmaps")["items"][0]["data"] == {"password": "old"}
    assert kube.names("configmaps") == ["configmap/live"]

    result = kube.apply(config_map("live", password="new"), config_map("new"), flags=["--allow-existing"])
    assert "took data.password from the manager kubectl-create" in result.about("live")
    assert kube.names("configmaps") == ["configmap/live"]


def test_definitions_and_namespaces_come_before_their_users(kube):
    group, namespace = f"{kube.namespace}.example.test", f"{kube.namespace}-new"
    gadget = {
        "apiVersion": f"{group}/v1",
        "kind": "Gadget",
        "metadata": {"name": "g", "namespace": namespace},
    }
    space = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}
    assert (
        kube.apply(gadget | {"spec": {"size": 1}}, definition(group), space, flags=["--keep"]).findings == []
    )
    assert kube.kubectl("get", f"gadgets.{group}", "-n", namespace, "-o", "name")


def test_yaml_reaches_the_server_as_kubectl_sends_it(kube):
    def stored():
        items = kube.get("configmaps,pods")["items"]
        return [(item["metadata"]["labels"], item.get("data"), item.get("spec")) for item in items]

    text = (FIXTURES / "spellings.yaml").read_text()
    kube.project.root.joinpath("windows.yaml").write_bytes(
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    )
    kube.check("apply-check", "--keep", "-f", "windows.yaml")
    ours = stored()
    kube.kubectl("delete", "configmaps,pods", "--all")
    served = ("resourceVersion", "uid", "managedFields")
    plain = "".join(line for line in text.splitlines(keepends=True) if not line.strip().startswith(served))
    kube.kubectl("create", "--validate=false", "-f", "-", input=plain)
    assert ours == stored()


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def test_bad_input_is_unjudged_and_says_why(kube):
    head = "apiVersion: v1\nkind: ConfigMap\n"
    for text, words in {
        "# nothing\n": "no objects",
        "a: b\n c: d\n": "in.yaml:2: not YAML",
        "name: {{ .Values.name }}\n": "template",
        head: "in.yaml: document 1 has no metadata.name",
        head + "metadata: {generateName: a-}": "generateName",
        head + "metadata: {name: ..}": "cannot be the name",
        head + "metadata: {name: a}\ndta: {a: b}": "dta",
        "---\n".join([head + "metadata: {name: a}\n"] * 2): "a second time",
        "apiVersion: none.test/v1\nkind: Thing\nmetadata: {name: a}": "serves no Thing",
        '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}} {"kind":': "not YAML",
        "[" * 1000: "deep",
        BOMB: "aliases",
    }.items():
        kube.project.write("in.yaml", text)
        assert words in kube.check("apply-check", "-f", "in.yaml", expect=2).output


def test_it_cleans_up_after_a_failed_render_and_after_a_signal(kube):
    payload = printing(config_map("temporary"))
    assert "status 1 for apply 2" in kube.render(payload + "[ $TRUEGREEN_PASS = 1 ]", expect=2).output
    assert kube.names("configmaps") == []

    script = payload + "[ $TRUEGREEN_PASS = 1 ] || { touch $STATE/waiting; sleep 600; }"
    words = [COMMAND, *kube.words("apply-check", "--render", script)]
    with subprocess.Popen(
        words, cwd=kube.project.root, env=kube.project.env, stdout=subprocess.PIPE
    ) as process:
        wait_until((kube.project.state / "waiting").exists)
        process.send_signal(signal.SIGINT)
        assert json.load(process.stdout)["verdict"] == "unjudged"
    assert kube.names("configmaps") == []


def test_settings_can_accept_a_finding(kube):
    accept = '[[accept]]\nkind = "volatile-field"\nsubject = "ConfigMap/*/build"\nreason = "on purpose"\n'
    kube.project.write(".truegreen/config.toml", accept)
    assert (
        kube.render(printing(config_map("build", n="$TRUEGREEN_PASS"))).findings[0]["accepted"]
        == "on purpose"
    )


def test_a_helm_chart_is_caught_on_a_throwaway_cluster(kube):
    helm = shlex.join(["helm", "template", "shop", str(FIXTURES / "chart")])
    scratch = kube.project.state / "tmp"
    scratch.mkdir()
    kube.project.env["TMPDIR"] = str(scratch)
    words = ["kube", "apply-check", "--json", "--local", "-n", "elsewhere", "--render", helm]
    result = Result(kube.project.truegreen(*words, expect=1))
    assert result.kinds == {"shop-login": "volatile-field", "shop-web": "volatile-field"}
    assert "a random value" in result.about("shop-login")
    assert list(scratch.iterdir()) == []
    assert str(scratch) not in kube.project.execute("sh", "-c", "readlink /proc/*/cwd", expect=None).stdout
    assert kube.render(helm + " --set password=chosen-once").findings == []


def test_a_secret_stays_hidden_in_its_other_spellings(kube):
    objects = [
        secret("echoed", data={"p": "$(echo $p | base64)"}),
        config_map("address", url="pg://u:$p@h"),
    ]
    result = kube.render("p=hunter2-pass-$TRUEGREEN_PASS\n" + printing(*objects), expect=1)
    assert "address" in result.kinds
    assert "hunter2" not in json.dumps(result.json)


def test_an_object_that_exists_under_another_version_is_not_deleted(kube):
    old = {"name": "v1", "served": True, "storage": True}
    old["schema"] = {"openAPIV3Schema": {"type": "object"}}
    group = f"{kube.project.root.parent.name.lower().replace('_', '-')}.example.com"
    names = {"kind": "Gadget", "plural": "gadgets"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [old]}
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": spec}
    crd["metadata"] = {"name": f"gadgets.{group}"}
    live = {"apiVersion": f"{group}/v1", "kind": "Gadget", "metadata": {"name": "live"}}
    kube.render(printing(crd, live), "--keep")
    spec["versions"].append(old | {"name": "v2", "storage": False})
    kube.render(printing(crd, live | {"apiVersion": f"{group}/v2"}), "--allow-existing", expect=None)
    assert len(kube.names(f"gadgets.{group}")) == 1
