//! Prints the verdict of each way to run the Kubernetes checks. Arguments: a kubeconfig and a namespace.

use std::process::Command;
use std::time::Duration;

use truegreen::{Findings, KubeClient, KubeName, KubeResult, Options};

struct Kubectl(String, String);

impl Kubectl {
    fn run(&self, script: &str, argument: &str) -> KubeResult<String> {
        let script = format!(r#"k() {{ kubectl "$@" -n $0 -o json --show-managed-fields; }}; {script}"#);
        let done = Command::new("sh")
            .args(["-c", &script, &self.1, argument])
            .env("KUBECONFIG", &self.0)
            .output()?;
        if !done.status.success() {
            return Err(String::from_utf8(done.stderr)?.into());
        }
        Ok(String::from_utf8(done.stdout)?)
    }
}

impl KubeClient for Kubectl {
    fn get(&mut self, name: &KubeName) -> KubeResult<Option<String>> {
        let object = self.run("k get configmap $1 --ignore-not-found", &name.name)?;
        Ok(Some(object).filter(|object| !object.is_empty()))
    }

    fn apply(&mut self, _: &KubeName, manager: &str, body: &str) -> KubeResult<String> {
        self.run(&format!(r#"echo "$1" | k apply --server-side --field-manager={manager} -f -"#), body)
    }

    fn patch(&mut self, name: &KubeName, body: &str) -> KubeResult<()> {
        self.run(&format!(r#"k patch configmap {} --type=merge -p "$1""#, name.name), body).map(drop)
    }

    fn list(&mut self, _: &str, _: &[&str]) -> KubeResult<Vec<(String, String, String)>> {
        Ok(vec![("v1".into(), "ConfigMap".into(), self.run("k get configmaps", "")?)])
    }
}

fn manifest(name: &str, value: i32) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{count: '{value}'}}}}")
}

fn show(findings: Findings) {
    let kinds: Vec<_> = findings.iter().map(|finding| finding.kind.to_string()).collect();
    println!("{:?} {}", findings.verdict(), kinds.join(","));
}

fn main() -> truegreen::Result<()> {
    let words: Vec<String> = std::env::args().collect();
    let options = Options::new().kubeconfig(&words[1]).namespace(&words[2]).max_steps(2);
    let mut kubectl = Kubectl(words[1].clone(), words[2].clone());
    let mut count = 0;
    let volatile = || {
        count += 1;
        Ok(manifest("volatile", count))
    };
    show(truegreen::kube_apply(None, volatile, &options)?);
    show(truegreen::kube_apply(Some(&mut kubectl), || Ok(manifest("owner", 0)), &options)?);

    let owner = KubeName {
        api_version: "v1".into(),
        kind: "ConfigMap".into(),
        name: "owner".into(),
        ..Default::default()
    };
    show(truegreen::kube_converge(None, &owner, Some(&mut || Ok(Some(Duration::ZERO))), &options)?);
    show(truegreen::kube_converge(Some(&mut kubectl), &owner, None, &options)?);

    show(truegreen::run_kube_apply(
        &options.clone().render(format!("echo \"{}\"", manifest("owner", 0))),
        None,
    )?);
    show(truegreen::run_kube_converge("cm/owner", &options.reconcile("false"), None)?);
    Ok(())
}
