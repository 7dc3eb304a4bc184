use crate::{SETTINGS, call, on_thread};
use on_loom::{
    Answer, Attempt, Breaker, CircuitBreaker, CircuitState, ELAPSED, Guard, RetryBudget, Verdict,
};
use std::rc::Rc;
use std::time::Duration;

const OPEN_FOR: Duration = Duration::from_secs(1);
const GOOD: Verdict = Verdict::Stop;
const BAD: Verdict = Verdict::Fail;

type Admitted = Attempt<(), <Breaker<'static> as Guard>::Ticket>;

fn attempt(breaker: &CircuitBreaker, verdict: Verdict) -> Option<CircuitState> {
    let (mut attempt, guard) = (admit(breaker)?, Breaker::new(breaker));
    Some(call().record_failure(SETTINGS, &mut attempt, None, verdict, guard).circuit?.state)
}

fn admit(breaker: &CircuitBreaker) -> Option<Admitted> {
    let mut attempt = Admitted::empty();
    let answer = call().admit::<false, _, _>(SETTINGS, &mut attempt, Breaker::new(breaker));
    matches!(answer, Answer::Granted(_)).then_some(attempt)
}

fn may_retry(budget: &RetryBudget) -> bool {
    budget.pay_for_retry(&on_loom::Settings::DEFAULT).is_ok()
}

fn closed(failures: u32) -> Rc<CircuitBreaker> {
    let breaker = CircuitBreaker::new(failures, OPEN_FOR);
    attempt(&breaker, GOOD);
    Rc::new(breaker)
}

fn half_open() -> Rc<CircuitBreaker> {
    let breaker = closed(1);
    attempt(&breaker, BAD);
    ELAPSED.set(ELAPSED.get() + OPEN_FOR);
    breaker
}

#[test]
fn never_two_probes() {
    loom::model(|| {
        let breaker = half_open();
        let callers = [(); 2].map(|()| on_thread(&breaker, admit));
        let own = admit(&breaker);
        let admissions = callers.map(|caller| caller.join().unwrap());
        assert_eq!(admissions.iter().chain([&own]).flatten().count(), 1);
    });
}

#[test]
fn a_dropped_probe_is_replaced_by_exactly_one() {
    loom::model(|| {
        let breaker = half_open();
        let probe = admit(&breaker).unwrap();
        let callers = [(); 2].map(|()| on_thread(&breaker, admit));
        drop(probe);
        let admissions = callers.map(|caller| caller.join().unwrap());
        assert_eq!(admissions.iter().chain([&admit(&breaker)]).flatten().count(), 1);
    });
}

#[test]
fn racing_failures_open_it_exactly_once() {
    loom::model(|| {
        let breaker = closed(2);
        let callers = [(); 2].map(|()| on_thread(&breaker, |breaker| attempt(breaker, BAD)));
        let changes = callers.map(|caller| caller.join().unwrap());
        assert_eq!(changes.iter().flatten().collect::<Vec<_>>(), [&CircuitState::Open]);
    });
}

#[test]
fn a_racing_success_never_closes_it() {
    loom::model(|| {
        let breaker = closed(1);
        let success = on_thread(&breaker, |breaker| attempt(breaker, GOOD));
        attempt(&breaker, BAD);
        assert_eq!((success.join().unwrap(), breaker.state()), (None, CircuitState::Open));
    });
}

#[test]
fn the_budget_is_never_overdrawn_and_loses_no_deposit() {
    loom::model(|| {
        let budget = Rc::new(RetryBudget::new(0.5).burst(3));
        assert!(may_retry(&budget));
        (0..2).for_each(|_| call().count(&*budget));
        assert!(may_retry(&budget) && may_retry(&budget) && may_retry(&budget));
        let call = |budget: &RetryBudget| {
            call().count(budget);
            may_retry(budget)
        };
        let callers = [(); 2].map(|()| on_thread(&budget, call));
        let retries = callers.map(|caller| caller.join().unwrap());
        assert_eq!(retries.into_iter().chain([may_retry(&budget)]).filter(|got| *got).count(), 1);
    });
}

#[test]
fn the_last_retry_goes_to_one_thread() {
    loom::model(|| {
        let budget = Rc::new(RetryBudget::new(0.0).burst(2));
        assert!(may_retry(&budget));
        let callers = [(); 3].map(|()| on_thread(&budget, may_retry));
        assert_eq!(
            callers.map(|caller| caller.join().unwrap()).iter().filter(|got| **got).count(),
            1
        );
    });
}
