use std::mem::{size_of, zeroed};
use std::time::Duration;

use crate::cancel::token;
use crate::ffi::{call, Owned};
use crate::text::lend;
use crate::{sys, Cancel, CiState, Findings, Options, Phase, Rendered, Result, Text};

/// One repository on GitHub, GitLab or Gitea. Any number of babysitters can take turns with it.
#[derive(Debug)]
pub struct Forge(Owned<sys::tg_forge>);

impl Forge {
    /// Needs the options "forge" and "repo", and sends nothing yet.
    pub fn open(options: &Options) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe { sys::tg_forge_open(out, options.get(), error) }).map(Self)
    }

    /// One look at a commit. If `branch` is not empty, the checks that it requires decide.
    pub fn ci(&mut self, commit: &str, branch: &str, cancel: Option<&Cancel>) -> Result<(CiState, Findings)> {
        let mut state = sys::TG_CI_NONE;
        let findings = Findings::create(|out, error| unsafe {
            sys::tg_forge_ci(
                self.0.get_mut(),
                lend(commit),
                lend(branch),
                token(cancel),
                &mut state,
                out,
                error,
            )
        })?;
        Ok((state.into(), findings))
    }
}

/// Where a step left the task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BabysitterStatus {
    /// The state.
    pub phase: Phase,
    /// Why it is parked: a stable word, such as "deadline".
    pub reason: String,
    /// What it waits for, or why it is parked, for a person.
    pub detail: String,
    /// The task and what went wrong, if the fixer is needed now.
    pub prompt: Option<String>,
    /// The branch that the fixer pushes to.
    pub branch: String,
    /// The branch that the pull request merges into.
    pub base: String,
    /// The pull request's head.
    pub head: String,
    /// The commit that landed.
    pub merge_commit: String,
    /// Zero while there is no pull request.
    pub pull: i64,
    /// How many times it has gone back to the fixer.
    pub iterations: i64,
    /// When to step again.
    pub wait: Duration,
    /// Done or parked, with nothing left to say or close.
    pub finished: bool,
}

/// One task. Store what [`save`](Self::save) gives after each step.
#[derive(Debug)]
pub struct Babysitter(Owned<sys::tg_babysitter>);

impl Babysitter {
    /// Continues a saved task or, if `saved` is empty, starts the one that the options name.
    pub fn open(options: &Options, saved: impl AsRef<[u8]>) -> Result<Self> {
        let options = options.raw()?;
        Owned::create(|out, error| unsafe {
            sys::tg_babysitter_open(out, options.get(), lend(&saved), error)
        })
        .map(Self)
    }

    /// Looks at the forge, or does one thing that an earlier step decided. It never waits for CI.
    pub fn step(&mut self, forge: &mut Forge, cancel: Option<&Cancel>) -> Result<BabysitterStatus> {
        let mut raw: sys::tg_babysitter_status = unsafe { zeroed() };
        let size = size_of::<sys::tg_babysitter_status>();
        call(|error| unsafe {
            sys::tg_babysitter_step(self.0.get_mut(), forge.0.get_mut(), token(cancel), &mut raw, size, error)
        })?;
        Ok(BabysitterStatus {
            phase: raw.phase.into(),
            reason: copy(raw.reason),
            detail: copy(raw.detail),
            prompt: raw.needs_fixer.then(|| copy(raw.prompt)),
            branch: copy(raw.branch),
            base: copy(raw.base),
            head: copy(raw.head),
            merge_commit: copy(raw.merge_commit),
            pull: raw.pull,
            iterations: raw.iterations,
            wait: Duration::from_millis(raw.wait_milliseconds.try_into().unwrap_or(0)),
            finished: raw.finished,
        })
    }

    /// The state, as a versioned JSON document.
    pub fn save(&self) -> Result<Rendered> {
        Rendered::create(|out, error| unsafe { sys::tg_babysitter_save(self.0.get(), out, error) })
    }

    /// Says that the fixer has ended. `failure` is empty if it succeeded.
    pub fn fixed(&mut self, failure: &str) -> Result<()> {
        call(|error| unsafe { sys::tg_babysitter_fixed(self.0.get_mut(), lend(failure), error) })
    }

    /// Gives the approval that the policy "after-approval" needs, for this head alone.
    pub fn approve(&mut self, head: &str) -> Result<()> {
        call(|error| unsafe { sys::tg_babysitter_approve(self.0.get_mut(), lend(head), error) })
    }

    /// Gives a parked task a fresh deadline and fresh iterations.
    pub fn resume(&mut self) -> Result<()> {
        call(|error| unsafe { sys::tg_babysitter_resume(self.0.get_mut(), error) })
    }

    /// Green when done, red when parked, and otherwise waiting.
    pub fn findings(&self) -> Result<Findings> {
        Findings::create(|out, error| unsafe { sys::tg_babysitter_findings(self.0.get(), out, error) })
    }

    /// Counters and timings, by name.
    pub fn counters(&self) -> impl Iterator<Item = (Text<'_>, i64)> {
        (0..).map_while(|index| unsafe {
            let mut raw: sys::tg_counter = zeroed();
            let filled =
                sys::tg_babysitter_counters(self.0.get(), index, &mut raw, 1, size_of::<sys::tg_counter>());
            (filled == 1).then(|| (Text::from_raw(raw.name), raw.value))
        })
    }

    /// The sums of their counters, as Prometheus text.
    pub fn metrics<'a>(babysitters: impl IntoIterator<Item = &'a Self>) -> Result<Rendered> {
        let counters = babysitters.into_iter().flat_map(Self::counters);
        let batch: Vec<_> =
            counters.map(|(name, value)| sys::tg_counter { name: name.raw(), value }).collect();
        Rendered::create(|out, error| unsafe {
            sys::tg_babysitter_metrics(batch.as_ptr(), batch.len(), size_of::<sys::tg_counter>(), out, error)
        })
    }
}

fn copy(text: sys::tg_str) -> String {
    unsafe { Text::from_raw(text) }.to_string_lossy().into_owned()
}

/// Steps a task until it is finished, with the option "implement" as the fixer.
pub fn babysit(options: &Options, cancel: Option<&Cancel>) -> Result<Findings> {
    let options = options.raw()?;
    Findings::create(|out, error| unsafe { sys::tg_babysit(out, options.get(), token(cancel), error) })
}
