//! The Kubernetes checks. See docs/kubernetes.md.

use std::time::Duration;

use crate::cancel::token;
use crate::checker::{Call, Checker, Reply, Row, Value};
use crate::ffi::{call, Owned};
use crate::text::lend;
use crate::{sys, Cancel, Findings, Options, Result};

/// What your own code returns to a Kubernetes check.
pub type KubeResult<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Names an object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KubeName {
    /// Such as "apps/v1".
    pub api_version: String,
    /// Such as "Deployment".
    pub kind: String,
    /// Empty for the client's default.
    pub namespace: String,
    /// Its metadata.name.
    pub name: String,
}

/// Your own client. Objects are JSON as the server sent it.
pub trait KubeClient {
    /// Reads past any cache.
    fn get(&mut self, name: &KubeName) -> KubeResult<Option<String>>;
    /// Server-side-applies with force.
    fn apply(&mut self, name: &KubeName, manager: &str, body: &str) -> KubeResult<String>;
    /// Sends a JSON merge patch.
    fn patch(&mut self, name: &KubeName, body: &str) -> KubeResult<()>;
    /// The apiVersion, kind and List of each of these kinds, or else of each that could be a child.
    fn list(&mut self, namespace: &str, kinds: &[&str]) -> KubeResult<Vec<(String, String, String)>>;
}

/// The command `kube apply-check`.
pub fn run_kube_apply(options: &Options, cancel: Option<&Cancel>) -> Result<Findings> {
    let options = options.raw()?;
    Findings::create(|out, error| unsafe {
        sys::tg_kube_apply_check(out, options.get(), token(cancel), error)
    })
}

/// The command `kube converge-check`, for KIND/NAME.
pub fn run_kube_converge(target: &str, options: &Options, cancel: Option<&Cancel>) -> Result<Findings> {
    let options = options.raw()?;
    Findings::create(|out, error| unsafe {
        sys::tg_kube_converge_check(out, lend(target), options.get(), token(cancel), error)
    })
}

/// Checks that applying again is a no-op. `payload` gives YAML or JSON, and is called for every apply.
/// Without a `client`, the options name the cluster, and what the check created is deleted afterwards.
pub fn kube_apply(
    client: Option<&mut dyn KubeClient>,
    mut payload: impl FnMut() -> KubeResult<String>,
    options: &Options,
) -> Result<Findings> {
    let options = options.raw()?;
    let checker =
        Checker::create(|out, error| unsafe { sys::tg_kube_apply_checker_new(out, options.get(), error) })?;
    drive(&checker, client, &options, || reply(payload().map(|text| vec![vec![("text", Value::Text(text))]])))
}

/// Checks that a reconciler stops writing. It returns how soon it wants to run again, if it does.
/// Without a `reconciler`, a controller is already running. Without a `client`, the options name the cluster.
pub fn kube_converge(
    client: Option<&mut dyn KubeClient>,
    target: &KubeName,
    mut reconciler: Option<&mut dyn FnMut() -> KubeResult<Option<Duration>>>,
    options: &Options,
) -> Result<Findings> {
    let options = match target.namespace.as_str() {
        "" => options.raw()?,
        namespace => options.clone().set("namespace", namespace).raw()?,
    };
    let KubeName { api_version, kind, name, .. } = target;
    let checker = Checker::create(|out, error| unsafe {
        sys::tg_kube_converge_checker_new(
            out,
            lend(api_version),
            lend(kind),
            lend(name),
            options.get(),
            error,
        )
    })?;
    let requeue = |after: Duration| {
        vec![("requeue_after_ms", Value::Integer(after.as_millis().try_into().unwrap_or(i64::MAX)))]
    };
    drive(&checker, client, &options, || match &mut reconciler {
        Some(pass) => reply(pass().map(|after| after.map(requeue).into_iter().collect())),
        None => Reply::Unsupported,
    })
}

fn reply(rows: KubeResult<Vec<Row>>) -> Reply {
    rows.map_or_else(|error| Reply::Failed(error.to_string()), Reply::Done)
}

/// The library's client. It cleans up when dropped, so after a panic too.
struct Cluster<'a>(Owned<sys::tg_kube_cluster>, &'a Checker);

impl Cluster<'_> {
    fn answer(&mut self) -> Reply {
        call(|error| unsafe { sys::tg_kube_cluster_answer(self.0.get_mut(), self.1.raw(), error) })
            .map_or_else(|error| Reply::Failed(error.to_string()), |()| Reply::Answered)
    }

    fn finish(&mut self) -> Result<Findings> {
        Findings::create(|out, error| unsafe {
            sys::tg_kube_cluster_finish(self.0.get_mut(), self.1.raw(), out, error)
        })
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        drop(self.finish());
    }
}

fn drive(
    checker: &Checker,
    client: Option<&mut dyn KubeClient>,
    options: &Owned<sys::tg_options>,
    mut own: impl FnMut() -> Reply,
) -> Result<Findings> {
    let is_own = |asked: &Call| matches!(asked.name(), "render" | "reconcile");
    if let Some(client) = client {
        return checker.drive(|asked| if is_own(asked) { own() } else { ask(client, asked) });
    }
    let handle = Owned::create(|out, error| unsafe {
        sys::tg_kube_cluster_open(out, options.get(), token(None), error)
    })?;
    let mut cluster = Cluster(handle, checker);
    drop(checker.drive(|asked| if is_own(asked) { own() } else { cluster.answer() })?);
    cluster.finish()
}

fn ask(client: &mut dyn KubeClient, asked: &Call) -> Reply {
    let fields = asked.rows();
    let text = |row: usize, field: &str| fields[row][field].clone();
    let name = |row| KubeName {
        api_version: text(row, "api_version"),
        kind: text(row, "kind"),
        namespace: text(row, "namespace"),
        name: text(row, "name"),
    };
    let outcome = |object: KubeResult<Option<String>>| match object {
        Ok(object) => vec![("object", object.map_or(Value::Null, Value::Text))],
        Err(error) => vec![("error", Value::Text(error.to_string()))],
    };
    let rows = 0..fields.len();
    match asked.name() {
        "get" => Reply::Done(rows.map(|row| outcome(client.get(&name(row)))).collect()),
        "apply" => {
            let apply = |row| client.apply(&name(row), &text(row, "manager"), &text(row, "body")).map(Some);
            Reply::Done(rows.map(apply).map(outcome).collect())
        }
        "patch" => reply(client.patch(&name(0), &text(0, "body")).map(|()| Vec::new())),
        "list" => {
            let kinds = text(0, "kinds");
            let lists = client.list(&text(0, "namespace"), &kinds.split_terminator(',').collect::<Vec<_>>());
            let row = |(version, kind, list)| {
                vec![
                    ("api_version", Value::Text(version)),
                    ("kind", Value::Text(kind)),
                    ("list", Value::Text(list)),
                ]
            };
            reply(lists.map(|lists| lists.into_iter().map(row).collect()))
        }
        _ => Reply::Unsupported,
    }
}
