//! The contracts on stores with a fault. docs/examples/contracts has a correct one.

use std::sync::Mutex;
use std::time::Duration;

use truegreen::{Findings, HistoryCall, HistoryKind, Options, Step, StepStore, StoreResult, Verdict};

/// It appends by writing back a copy, which loses what others wrote meanwhile.
#[derive(Default)]
struct Racy(Mutex<Vec<Step>>);

impl StepStore for Racy {
    fn append(&self, step: Step) -> StoreResult<()> {
        assert!(!step.content.contains('\0'), "a NUL");
        let mut steps = self.0.lock().unwrap().clone();
        steps.push(step);
        std::thread::sleep(Duration::from_micros(100));
        *self.0.lock().unwrap() = steps;
        Ok(())
    }

    fn last_n(&self, session: &str, n: usize) -> StoreResult<Vec<Step>> {
        let mut steps = self.0.lock().unwrap().clone();
        steps.retain(|step| step.session == session);
        Ok(steps.split_off(steps.len().saturating_sub(n)))
    }
}

fn check(case: &str) -> Findings {
    truegreen::step_store_contract(|| Ok(Racy::default()), &Options::new().set("case", case)).unwrap()
}

#[test]
fn only_concurrent_callers_see_a_race() {
    check("every-field").require();
    let (last, _) = truegreen::contract_cases("step-store").last().unwrap();
    assert_eq!(check(last.to_str().unwrap()).iter().next().unwrap().kind, "lost-append");
}

#[test]
#[should_panic(expected = "a NUL")]
fn a_panic_in_the_store_reaches_the_test() {
    drop(check("content"));
}

#[test]
fn an_adapter_that_stores_nothing_is_red() {
    let options = Options::new().set("case", "newest-n");
    let findings = truegreen::check_store_adapter("step-store", ["cat"], &options, None).unwrap();
    assert_eq!(findings.verdict(), Verdict::Red);
}

#[test]
fn a_read_must_see_a_write_that_ended() {
    let write = HistoryCall { started: 0, ended: Some(1), written: Some(7), ..Default::default() };
    let read = HistoryCall { started: 2, ended: Some(3), ..Default::default() };
    let passes = |calls: &[_]| truegreen::check_linearizable(HistoryKind::Register, calls).unwrap().passed();
    assert!(passes(&[write, HistoryCall { read: &[7], ..read }]));
    assert!(passes(&[HistoryCall { ended: None, ..write }, read]));
    assert!(!passes(&[write, read]));
}
