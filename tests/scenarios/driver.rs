//! Carries out scenarios through the Rust binding. See README.md.

use std::{fs, io};

use truegreen::{
    Findings, Fingerprint, Gate, Journal, Observation, Options, Quarantine, QuarantineEntry, Report,
    ReportReader, Result,
};

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(";")
}

fn describe_report(report: &Report) -> String {
    let counts = report.counts();
    let problems = report.problems().len();
    let head = format!("{} {} {} {} {problems}", counts.passed, counts.failed, counts.skipped, counts.flaky);
    let tests = report.tests().map(|test| {
        let subtests = test.attempts().last().unwrap().subtests().count();
        format!(
            "{} {} {} {} {subtests}",
            test.package,
            test.name,
            u32::from(test.outcome),
            test.attempts().len()
        )
    });
    joined([head].into_iter().chain(tests))
}

fn describe_findings(findings: &Findings) -> String {
    let items = findings.iter().map(|item| format!("{} {}", item.kind, item.subject));
    joined([u32::from(findings.verdict()).to_string()].into_iter().chain(items))
}

fn journal_step(journal: &Journal, words: &[&str], options: &Options) -> Result<String> {
    Ok(match *words {
        ["record", package, test, fingerprint, outcome] => {
            journal.record([Observation::new(
                package,
                test,
                fingerprint,
                outcome.parse::<u32>().unwrap().into(),
            )])?;
            "ok".into()
        }
        ["load"] => {
            joined(journal.load(None)?.iter().map(|one| format!("{} {}", one.test, u32::from(one.outcome))))
        }
        ["flakes"] => joined(journal.detect(None)?.iter().map(|flake| {
            let evidence = flake.evidence().next().unwrap();
            let totals = format!("{} {} {} {}", flake.package, flake.test, flake.passes, flake.fails);
            format!("{totals} {} {}", evidence.fingerprint, evidence.sources[0])
        })),
        ["import", path] => journal.import(path, None)?.observations.to_string(),
        ["export", path] => journal.export(path, options, None)?.observations.to_string(),
        ["compact"] => journal.compact(None)?.observations.to_string(),
        _ => panic!("no such step: {words:?}"),
    })
}

fn step(words: &[&str], options: &mut Options) -> Result<String> {
    Ok(match *words {
        ["option", name, value] => {
            let changed = options.clone().set(name, value);
            changed.validate()?;
            *options = changed;
            "ok".into()
        }
        ["parse", path] => describe_report(&Report::read([path], options, None)?),
        ["feed", path] => {
            let mut reader = ReportReader::new(options)?;
            fs::read(path).unwrap().chunks(7).try_for_each(|piece| reader.feed(piece))?;
            describe_report(&reader.finish()?)
        }
        ["gate", code, path] => {
            let gate = Gate::open(options, None)?;
            describe_findings(&gate.judge(&Report::read([path], options, None)?, code.parse().unwrap())?)
        }
        ["run", ref command @ ..] => describe_findings(&truegreen::run(command, options, None)?),
        ["fingerprint"] => Fingerprint::take(options, None)?.workspace().to_string(),
        [operation @ ("quarantine-add" | "quarantine-remove"), package, test] => {
            let mut quarantine = Quarantine::edit(options)?;
            let changed = match operation {
                "quarantine-add" => quarantine.add([QuarantineEntry::new(package, test)])?,
                _ => quarantine.remove(package, test)?,
            };
            quarantine.save()?;
            changed.to_string()
        }
        ["contains", package, test] => {
            u8::from(Quarantine::open(options)?.contains(package, test, &[])).to_string()
        }
        ["blocked"] => joined(Quarantine::open(options)?.blocked().map(|(package, tests)| {
            tests.iter().fold(package.to_string(), |line, test| format!("{line} {test}"))
        })),
        _ => journal_step(&Journal::open(options)?, words, options)?,
    })
}

fn main() -> io::Result<()> {
    let mut options = Options::new();
    for line in io::stdin().lines() {
        match step(&line?.split('\t').collect::<Vec<_>>(), &mut options) {
            Ok(answer) => println!("{answer}"),
            Err(error) => println!("error {}", u32::from(error.status())),
        }
    }
    Ok(())
}
