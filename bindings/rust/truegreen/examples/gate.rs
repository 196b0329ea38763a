//! Gates the test command in its arguments, and lists the flakes on record.

use std::{env, io, os::fd::AsFd};

use truegreen::{Findings, Journal, Options};

fn main() -> Result<Findings, Box<dyn std::error::Error>> {
    let options = Options::new().retries(3).stream_fd(io::stdout().as_fd().try_clone_to_owned()?);
    let findings = truegreen::run(env::args_os().skip(1), &options, None)?;
    for flake in Journal::open(&options)?.detect(None)?.iter() {
        println!("flaky: {} ({} passes, {} fails)", flake.test, flake.passes, flake.fails);
    }
    Ok(findings)
}
