//! The work of bindings_client.c, through the Rust binding.

use truegreen::{Journal, Observation, Options, Outcome, Report, Result};

const NAMES: usize = 1000;
const BATCH: usize = 10_000;

fn count_flakes(count: usize) -> Result<usize> {
    let packages: Vec<_> = (0..NAMES).map(|i| format!("example.com/shop/internal/service{i}")).collect();
    let tests: Vec<_> = (0..NAMES).map(|i| format!("TestCheckoutKeepsItsTotal/case_{i}")).collect();
    let journal = Journal::open(&Options::new())?;
    for done in (0..count).step_by(BATCH) {
        journal.record((done..done + BATCH).map(|index| {
            let outcome = if index % 100_000 == 0 { Outcome::Fail } else { Outcome::Pass };
            let package = &packages[index / NAMES / 2 % NAMES];
            Observation::new(package, &tests[index % NAMES], "0123456789abcdef0123456789abcdef", outcome)
        }))?;
    }
    Ok(journal.detect(None)?.iter().count())
}

fn measure_failures(path: &str) -> Result<usize> {
    let report = Report::read([path], &Options::new(), None)?;
    let failed = report.tests().filter(|test| test.outcome == Outcome::Fail);
    Ok(failed.map(|test| test.name.as_bytes().len()).sum())
}

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().collect();
    let answer = match words[1].as_str() {
        "journal" => count_flakes(words[2].parse().unwrap())?,
        _ => measure_failures(&words[2])?,
    };
    println!("{answer}");
    Ok(())
}
