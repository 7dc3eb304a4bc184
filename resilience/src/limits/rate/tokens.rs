//! The state of a rate limit. It takes no lock, and is told the time.
//!
//! A token is taken at the moment that its attempt starts, never booked ahead. So a waiter that is
//! dropped has nothing to give back, and waiters that wake late cannot bunch up.
//!
//! Invariant: the head of the queue is awake, or sleeps until the next token is due. Whatever makes
//! another waiter the head also wakes it.

use super::pace::{Pace, Rate};
use crate::limits::pause::Resume;
use crate::limits::queue::{Delay, Id, Queue, Queued, Waiter};
use crate::platform::clock::{self, FAR_FUTURE, Instant};
use std::collections::BTreeSet;
use std::time::Duration;

/// A head that leaves its token unused for this long is not being polled, and is passed over.
const GRACE: Duration = Duration::from_millis(250);

pub(super) struct Tokens {
    rate: Rate,
    pace: Pace,
    /// Sets the pace after a pause, if there is no rate.
    resume: Option<Resume>,
    pause_left: Duration,
    /// When the state was last brought up to date. Everything else is relative to this, so a
    /// `static` limit survives going from one test's paused clock to the next.
    now: Option<Instant>,
    pub(super) queue: Queue,
    /// The waiters that hold a permit in a concurrency limit, which a pause makes them give back.
    holding_permits: BTreeSet<Id>,
}

impl Tokens {
    pub(super) fn new(rate: Rate) -> Self {
        let (resume, pause_left, now, queue, holding_permits) = Default::default();
        Self { rate, pace: Pace::new(rate), resume, pause_left, now, queue, holding_permits }
    }

    /// A pause goes on, unless `keeps_pause` is false.
    pub(super) fn set_rate(&mut self, rate: Rate, keeps_pause: bool, now: Instant) {
        self.catch_up(now);
        if rate == self.rate && (keeps_pause || !self.is_paused()) {
            return;
        }
        if !keeps_pause {
            self.pause_left = Duration::ZERO;
        }
        (self.rate, self.pace, self.resume) = (rate, self.pace.changed_to(rate), None);
        self.pause(self.pause_left, now);
        self.wake_head_unless(None);
    }

    pub(super) fn end_pause(&mut self, now: Instant) {
        self.set_rate(self.rate, false, now);
    }

    pub(super) fn pause_left(&mut self, now: Instant) -> Duration {
        self.catch_up(now);
        self.pause_left
    }

    #[inline]
    pub(super) fn is_paused(&self) -> bool {
        !self.pause_left.is_zero()
    }

    /// Nothing can delay an attempt until the next pause or change of rate.
    #[inline]
    pub(super) fn is_wide_open(&self) -> bool {
        self.rate.period.is_zero() && self.resume.is_none() && self.queue.is_empty()
    }

    #[inline]
    fn catch_up(&mut self, now: Instant) {
        let Some(before) = self.now.replace(now) else { return };
        let elapsed = clock::nanoseconds_between(before, now);
        self.pace.pass_time(elapsed);
        if self.is_paused() {
            self.pause_left = self.pause_left.saturating_sub(Duration::from_nanos(elapsed));
        }
    }

    /// For an attempt that has not waited.
    #[inline]
    pub(super) fn try_take(&mut self, now: Instant) -> bool {
        self.catch_up(now);
        let is_free = self.queue.is_empty() && self.pace.is_due();
        if is_free {
            // The callers no longer come faster than the pace, so they have resumed.
            if self.resume.is_some() {
                self.resume = None;
                self.pace.set_gap(Duration::ZERO);
            }
            self.pace.take();
        }
        is_free
    }

    /// During a pause, puts the waiter in the queue.
    pub(super) fn heed_pause(&mut self, waiter: &Waiter, now: Instant) -> Option<Delay> {
        self.catch_up(now);
        self.is_paused().then(|| self.wait(waiter, now))
    }

    /// Takes a token, or puts the waiter in the queue.
    pub(super) fn ask(
        &mut self,
        waiter: &Waiter,
        holds_permit: bool,
        now: Instant,
    ) -> Option<Delay> {
        self.catch_up(now);
        let head = self.queue.next();
        let was_in_queue = self.queue.contains(waiter.id);
        let is_first = head.is_none_or(|head| head == waiter.id);
        let head_is_stuck = was_in_queue && !is_first && self.pace.has_been_due_for(GRACE);
        if !(self.pace.is_due() && (is_first || head_is_stuck)) {
            if holds_permit {
                self.holding_permits.insert(waiter.id);
            }
            return Some(self.wait(waiter, now));
        }
        // Whoever is passed over joins again, in the same position, if it is ever polled.
        while let Some(in_front) =
            self.queue.next().filter(|next| head_is_stuck && *next != waiter.id)
        {
            self.queue.wake(in_front);
            self.queue.leave(in_front);
        }
        if let Some(resume) = &mut self.resume {
            self.pace.set_gap(resume.next_gap(self.queue.len()));
        }
        if was_in_queue {
            self.pace.take_after_wait();
        } else {
            self.pace.take();
        }
        self.holding_permits.remove(&waiter.id);
        self.queue.serve(waiter.id);
        self.wake_head_unless(None);
        None
    }

    fn wait(&mut self, waiter: &Waiter, now: Instant) -> Delay {
        let head_before = self.queue.next();
        self.queue.join(waiter, now);
        let Ok(review_at) = self.queue.review(waiter, 0, now) else {
            self.wake_head_unless(head_before);
            return Delay::TurnedAway;
        };
        let sleep = if self.queue.next() == Some(waiter.id) {
            self.pace.due_in(0)
        } else {
            self.wake_head_unless(head_before);
            // It is woken when it becomes the head. This is only in case the head is stuck.
            self.pace.due_in(self.queue.len()).max(waiter.waited(now)) + GRACE
        };
        let recheck_at = clock::earliest(clock::expiry(|| now, sleep), review_at);
        match self.pause_left {
            Duration::ZERO => Delay::Queue { recheck_at },
            left => Delay::Pause { until: now + left, recheck_at },
        }
    }

    pub(super) fn leave(&mut self, id: Id) {
        let head_before = self.queue.next();
        self.holding_permits.remove(&id);
        self.queue.leave(id);
        self.wake_head_unless(head_before);
    }

    /// Never shortens a pause.
    pub(super) fn pause(&mut self, time: Duration, now: Instant) {
        self.catch_up(now);
        if time.is_zero() {
            return;
        }
        if self.rate.period.is_zero() && (!self.is_paused() || self.resume.is_none()) {
            self.resume = Some(Resume::after(time, self.resume.take()));
        }
        self.pause_left = self.pause_left.max(time.min(FAR_FUTURE));
        self.pace.hold_for(self.pause_left);
        for id in std::mem::take(&mut self.holding_permits) {
            self.queue.wake(id);
        }
    }

    fn wake_head_unless(&mut self, previous_head: Option<Id>) {
        if let Some(head) = self.queue.next().filter(|head| Some(*head) != previous_head) {
            self.queue.wake(head);
        }
    }
}

impl Queued for Tokens {
    #[inline]
    fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }
}
