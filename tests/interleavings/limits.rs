//! A wake-up that is lost leaves a thread asleep for ever, which loom reports as a deadlock.

use crate::{SETTINGS, call, on_thread};
use on_loom::{
    Answer, Attempt, Clock, ConcurrencyLimit, Guard, Limits, RateLimit, now, wait_in_queue,
};
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

type Applicant = Attempt<(), <Limits<'static, 0> as Guard>::Ticket>;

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

/// Until the attempt is woken. Its timer is left out, since nobody moves the clock.
fn sleep(attempt: &Applicant) {
    loom::future::block_on(wait_in_queue(attempt, None));
}

/// `Err` has the time to ask again.
fn ask<const N: usize>(
    attempt: &mut Applicant,
    limits: Limits<'_, N>,
) -> Result<(), Option<Instant>> {
    match call().admit::<true, _, _>(SETTINGS, attempt, limits) {
        Answer::Granted(_) => Ok(()),
        Answer::Wait(until) => Err(until),
        Answer::Refused(error, _) => panic!("{error}"),
    }
}

impl Guarded {
    fn enter(&self) -> Applicant {
        let mut attempt = Applicant::empty();
        while ask(&mut attempt, Limits::NONE.concurrency(&self.slots)).is_err() {
            sleep(&attempt);
        }
        attempt
    }

    fn run(&self) {
        let mut attempt = self.enter();
        self.running.set(self.running.get() + 1);
        // Taking the limit's lock lets loom switch threads while this one counts as running.
        let limit = self.slots.limit();
        assert!(self.running.get() <= limit, "above the limit");
        self.running.set(self.running.get() - 1);
        attempt.end(Clock::Timer);
    }

    fn ask_once_and_leave(&self) {
        _ = ask(&mut Applicant::empty(), Limits::NONE.concurrency(&self.slots));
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
fn a_waiter_dropped_before_or_after_its_grant_passes_the_permit_on() {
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
fn nested_calls_share_a_permit_whenever_its_holder_ends() {
    for holder_ends_first in [false, true] {
        model(move || {
            let guarded = guarded(1);
            let mut holder = guarded.enter();
            let join = |thread: loom::thread::JoinHandle<()>| thread.join().unwrap();
            // loom's threads share the test's thread-locals, so both are inside the holder.
            let unfinished = call().enclose_blocking(&holder, || {
                let mut siblings = Vec::from([(); 2].map(|()| on_thread(&guarded, Guarded::run)));
                if !holder_ends_first {
                    siblings.drain(..).for_each(join);
                }
                siblings
            });
            holder.end(Clock::Timer);
            unfinished.into_iter().for_each(join);
            guarded.assert_idle();
        });
    }
}

#[test]
fn when_the_head_of_a_rate_limit_leaves_the_next_takes_over_its_timer() {
    const PERIOD: Duration = Duration::from_secs(1);
    model(|| {
        let quota = Rc::new(RateLimit::new(1, PERIOD));
        assert!(ask(&mut Applicant::empty(), Limits::NONE.rate([quota.cost(1)])).is_ok());
        let mut head = Applicant::empty();
        assert!(ask(&mut head, Limits::NONE.rate([quota.cost(1)])).is_err());
        let next = on_thread(&quota, |quota| {
            let mut attempt = Applicant::empty();
            while ask(&mut attempt, Limits::NONE.rate([quota.cost(1)])).unwrap_err()
                != Some(now() + PERIOD)
            {
                sleep(&attempt);
            }
        });
        drop(head);
        next.join().unwrap();
    });
}
