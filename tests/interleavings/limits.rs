//! A wake-up that is lost leaves a thread asleep for ever, which loom reports as a deadlock.

use crate::guard::concurrency::ConcurrencyLimit;
use crate::guard::queue::{Limits, Pass, Patience, Recheck};
use crate::guard::rate::RateLimit;
use crate::on_thread;
use crate::platform::clock::{self, Clock};
use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::time::Duration;

const ENDLESS: Patience =
    Patience { queue_timeout: Duration::MAX, deadline: None, timeout: Duration::MAX };

struct Guarded {
    slots: ConcurrencyLimit,
    running: Cell<usize>,
}

fn guarded(limit: usize) -> Rc<Guarded> {
    let guarded = Guarded { slots: ConcurrencyLimit::new(limit), running: 0.into() };
    drop(guarded.enter());
    Rc::new(guarded)
}

/// Three threads that wait on each other have too many interleavings to try them all.
fn model(test: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(test);
}

fn sleep(Recheck { signal, .. }: Recheck) {
    loom::future::block_on(poll_fn(|context| signal.poll(context)));
}

fn advance(
    pass: &mut Pass,
    concurrency: Option<&ConcurrencyLimit>,
    rate: Option<&RateLimit>,
) -> Option<Recheck> {
    pass.advance(Limits { concurrency, rate, clock: Clock::Timer }, || ENDLESS).ok().unwrap()
}

impl Guarded {
    fn ask(&self, pass: &mut Pass) -> Option<Recheck> {
        advance(pass, Some(&self.slots), None)
    }

    fn enter(&self) -> Pass {
        let mut pass = Pass::default();
        while let Some(recheck) = self.ask(&mut pass) {
            sleep(recheck);
        }
        pass
    }

    fn run(&self) {
        let mut pass = self.enter();
        self.running.set(self.running.get() + 1);
        // Taking the limit's lock lets loom switch threads while this one counts as running.
        let limit = self.slots.limit();
        assert!(self.running.get() <= limit, "above the limit");
        self.running.set(self.running.get() - 1);
        pass.place.free();
    }

    fn ask_once_and_leave(&self) {
        self.ask(&mut Pass::default());
    }

    fn assert_idle(&self) {
        assert_eq!((self.slots.in_flight(), self.slots.waiting()), (0, 0));
    }
}

#[test]
fn never_above_the_limit_and_every_waiter_is_woken() {
    for limit in [1, 2] {
        model(move || {
            let guarded = guarded(limit);
            let others = [(); 2].map(|()| on_thread(&guarded, Guarded::run));
            guarded.run();
            others.into_iter().for_each(|other| other.join().unwrap());
            guarded.assert_idle();
        });
    }
}

#[test]
fn a_waiter_dropped_before_or_after_its_grant_passes_the_place_on() {
    model(|| {
        let guarded = guarded(1);
        let holder = guarded.enter();
        let threads =
            [Guarded::ask_once_and_leave, Guarded::run].map(|work| on_thread(&guarded, work));
        drop(holder);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        guarded.assert_idle();
    });
}

#[test]
fn nested_calls_share_a_place_whenever_its_lender_ends() {
    for lender_ends_first in [false, true] {
        model(move || {
            let guarded = guarded(1);
            let mut lender = guarded.enter();
            // loom's threads share the test's thread-locals, so both are inside the lender.
            let _inside = lender.place.holder().enter();
            let siblings = [(); 2].map(|()| on_thread(&guarded, Guarded::run));
            if lender_ends_first {
                drop(_inside);
                lender.place.free();
            }
            siblings.into_iter().for_each(|sibling| sibling.join().unwrap());
            lender.place.free();
            guarded.assert_idle();
        });
    }
}

#[test]
fn when_the_head_of_a_rate_limit_leaves_the_next_takes_over_its_timer() {
    const PERIOD: Duration = Duration::from_secs(1);
    model(|| {
        let quota = Rc::new(RateLimit::new(1, PERIOD));
        assert!(advance(&mut Pass::default(), None, Some(&quota)).is_none());
        let mut head = Pass::default();
        assert!(advance(&mut head, None, Some(&quota)).is_some());
        let next = on_thread(&quota, |quota| {
            let mut pass = Pass::default();
            loop {
                match advance(&mut pass, None, Some(quota)).expect("no turn is due") {
                    Recheck { at, .. } if at == Some(clock::now() + PERIOD) => break,
                    recheck => sleep(recheck),
                }
            }
        });
        drop(head);
        next.join().unwrap();
    });
}
