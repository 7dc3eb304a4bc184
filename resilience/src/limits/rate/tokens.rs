//! The state of a rate limit. It takes no lock, and is told the time.
//!
//! Tokens are taken at the moment that their attempt starts, never booked ahead. So a waiter that is
//! dropped has nothing to give back, and waiters that wake late cannot bunch up.
//!
//! Invariant: the head of the queue is awake, or sleeps until its tokens are due. Whatever makes
//! another waiter the head also wakes it.

use super::demand::Demand;
use super::pace::{Pace, Rate};
use super::resume::Resume;
use super::source::Source;
use crate::limits::queue::{Delay, Id, Queue, Queued, Terms, Waiter};
use crate::platform::clock::{self, FAR_FUTURE, Instant, TIMER_SLACK};
use std::collections::BTreeSet;
use std::mem::replace;
use std::time::Duration;

/// A head that leaves its tokens unused for this long is not being polled, and is passed over.
const GRACE: Duration = Duration::from_millis(250);

/// A limit whose store has stopped working cannot know how many others share its quota.
const PROCESSES_PRESUMED: u32 = 10;

/// What keeps a waiter from its tokens. A later variant is the greater obstacle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Ready,
    /// It is first, and its tokens are due in this long.
    First(Duration),
    Behind,
    /// The rate is 0.
    Closed,
}

pub(super) struct Tokens {
    pub(super) rate: Rate,
    pace: Pace,
    pub(super) source: Source,
    /// Sets the pace after a pause, if there is no rate.
    resume: Option<Resume>,
    /// When the state was last brought up to date. Everything else is relative to this, so a
    /// `static` limit survives going from one test's paused clock to the next.
    now: Option<Instant>,
    pub(super) queue: Queue,
    pub(super) demand: Demand,
    /// For so long the head is known to wait for another limit, so it is not taken to be stuck.
    head_is_excused_for: Duration,
    /// The waiters that hold a permit in a concurrency limit, which a pause makes them give back.
    holding_permits: BTreeSet<Id>,
}

impl Tokens {
    pub(super) fn new(rate: Rate) -> Self {
        Self {
            rate,
            pace: Pace::new(rate),
            source: Source::Time,
            resume: None,
            now: None,
            queue: Queue::default(),
            demand: Demand::default(),
            head_is_excused_for: Duration::ZERO,
            holding_permits: BTreeSet::new(),
        }
    }

    /// A pause goes on, unless `keeps_pause` is false.
    pub(super) fn set_rate(&mut self, rate: Rate, keeps_pause: bool, now: Instant) {
        self.catch_up(now);
        if rate == self.rate && (keeps_pause || !self.pace.is_paused()) {
            return;
        }
        let pause = if keeps_pause { self.pace.pause_left() } else { Duration::ZERO };
        let has_failed = self.source.stock().is_some_and(|stock| stock.has_failed);
        let own_part = if has_failed { rate.divided_by(PROCESSES_PRESUMED) } else { rate };
        (self.rate, self.pace, self.resume) = (rate, self.pace.changed_to(own_part), None);
        self.pause(pause, now);
        self.call_for_stock();
        if rate.is_closed() {
            self.demand.waiters().for_each(|id| self.queue.wake(id));
        }
        self.wake_head_unless(None);
    }

    pub(super) fn spent(&mut self, now: Instant) -> f64 {
        self.catch_up(now);
        if self.rate.period.is_zero() { 0.0 } else { self.pace.spent() }
    }

    pub(super) fn set_spent(&mut self, tokens: f64, now: Instant) {
        self.catch_up(now);
        self.pace.set_spent(tokens);
    }

    pub(super) fn available(&mut self, now: Instant) -> u32 {
        self.catch_up(now);
        let is_open = !self.rate.is_closed() && !self.pace.is_paused() && self.source.is_time();
        if is_open { self.pace.held().clamp(0, u32::MAX.into()) as u32 } else { 0 }
    }

    /// How long until this waiter would be served if it stayed, or `None` for never.
    pub(super) fn due_in(&mut self, waiter: &Waiter, cost: u32, now: Instant) -> Option<Duration> {
        match self.standing(waiter, cost, now) {
            Standing::Ready => Some(Duration::ZERO),
            Standing::First(wait) => Some(wait),
            Standing::Behind => {
                let others = self.demand.total() - u64::from(self.demand.cost_of(waiter.id));
                Some(self.pace.due_in(cost, others))
            }
            Standing::Closed => None,
        }
    }

    /// Gives back the part of a cost that the limit could not hold, unless it has been earned or settled since.
    pub(super) fn forgive_debt(&mut self, cost: u32, now: Instant) {
        self.catch_up(now);
        let owed = if self.source.is_time() { -self.pace.held() } else { i128::MAX };
        let debt = owed.clamp(0, cost.saturating_sub(self.rate.burst).into()) as u32;
        if debt > 0 {
            self.settle(debt, 0, now);
        }
    }

    /// Stops waiting for the store. Says whether this is the first time.
    pub(super) fn go_alone(&mut self, now: Instant) -> bool {
        let pause = self.pause_left(now);
        let is_first =
            self.source.stock().is_some_and(|stock| !replace(&mut stock.has_failed, true));
        if is_first {
            self.pace = Pace::new(self.rate.divided_by(PROCESSES_PRESUMED));
            self.pause(pause, now);
        }
        self.source.set_alone(true);
        self.wake_head_unless(None);
        is_first
    }

    pub(super) fn end_pause(&mut self, now: Instant) {
        self.set_rate(self.rate, false, now);
    }

    pub(super) fn pause_left(&mut self, now: Instant) -> Duration {
        self.catch_up(now);
        self.pace.pause_left()
    }

    /// Nothing can delay an attempt until the next pause or change of rate.
    pub(super) fn is_wide_open(&self) -> bool {
        self.rate.period.is_zero()
            && self.resume.is_none()
            && matches!(self.source, Source::Time)
            && self.queue.is_empty()
    }

    #[inline]
    pub(super) fn catch_up(&mut self, now: Instant) {
        let Some(before) = self.now.replace(now) else { return };
        let elapsed = clock::nanoseconds_between(before, now);
        self.pace.pass_time(elapsed);
        if !self.queue.is_empty() {
            self.count_down(Duration::from_nanos(elapsed));
        }
    }

    #[cold]
    fn count_down(&mut self, elapsed: Duration) {
        self.head_is_excused_for = self.head_is_excused_for.saturating_sub(elapsed);
        self.source.stock().into_iter().for_each(|stock| stock.pass_time(elapsed));
    }

    /// For an attempt that has not waited. A store's tokens are ordered for waiters only.
    #[inline]
    pub(super) fn try_take(&mut self, cost: u32, now: Instant) -> bool {
        self.catch_up(now);
        let is_free = self.queue.is_empty()
            && !self.rate.is_closed()
            && self.source.is_time()
            && self.pace.is_due(cost);
        if is_free {
            // The callers no longer come faster than the pace, so they have resumed.
            if self.resume.is_some() {
                self.resume = None;
                self.pace.set_gap(Duration::ZERO);
            }
            self.pace.take(cost);
        }
        is_free
    }

    /// During a pause, or at a rate of 0, puts the waiter in the queue.
    pub(super) fn heed_pause(&mut self, waiter: &Waiter, cost: u32, now: Instant) -> Option<Delay> {
        self.catch_up(now);
        (self.pace.is_paused() || self.rate.is_closed()).then(|| self.wait(waiter, cost, now))
    }

    pub(super) fn standing(&mut self, waiter: &Waiter, cost: u32, now: Instant) -> Standing {
        self.catch_up(now);
        if self.rate.is_closed() {
            return Standing::Closed;
        }
        if !self.queue.would_be_next(waiter, Terms::written(waiter).costing(cost))
            && !self.may_pass_stuck_head(waiter.id)
        {
            return Standing::Behind;
        }
        self.source.wait_for(cost, &self.pace).map_or(Standing::Ready, Standing::First)
    }

    fn may_pass_stuck_head(&self, id: Id) -> bool {
        let Some(cost) = self.queue.next().map(|head| self.demand.cost_of(head)) else {
            return false;
        };
        self.source.has_held_for(cost, GRACE, &self.pace)
            && self.head_is_excused_for.is_zero()
            && self.queue.contains(id)
    }

    /// Takes the tokens, or puts the waiter in the queue.
    pub(super) fn ask(
        &mut self,
        waiter: &Waiter,
        cost: u32,
        holds_permit: bool,
        now: Instant,
    ) -> Option<Delay> {
        if self.standing(waiter, cost, now) != Standing::Ready {
            if holds_permit {
                self.holding_permits.insert(waiter.id);
            }
            return Some(self.wait(waiter, cost, now));
        }
        let was_in_queue = self.queue.contains(waiter.id);
        // The queue counts whom it serves.
        self.queue.join(waiter, Terms::written(waiter).costing(cost), 0, now);
        // Whoever is passed over joins again, in the same position, if it is ever polled.
        while let Some(stuck) = self.queue.next().filter(|next| was_in_queue && *next != waiter.id)
        {
            self.queue.wake(stuck);
            self.queue.leave(stuck);
            self.forget(stuck);
        }
        if let Some(resume) = &mut self.resume {
            self.pace.set_gap(resume.next_gap(self.queue.len()) / cost.max(1));
        }
        self.source.take(cost, was_in_queue, &mut self.pace);
        self.queue.serve(waiter.id);
        self.forget(waiter.id);
        self.head_is_excused_for = Duration::ZERO;
        self.wake_head_unless(None);
        None
    }

    fn wait(&mut self, waiter: &Waiter, cost: u32, now: Instant) -> Delay {
        let head_before = self.queue.next();
        self.queue.join(waiter, Terms::written(waiter).costing(cost), 0, now);
        self.demand.add(waiter, cost);
        self.call_for_stock();
        if self.rate.is_closed() {
            return if waiter.patience.can_be_refused { Delay::TurnedAway } else { Delay::Closed };
        }
        if self.queue.is_turned_away(waiter.id) {
            self.wake_head_unless(head_before);
            return Delay::TurnedAway;
        }
        let sleep = if self.queue.next() == Some(waiter.id) {
            if cost > 1 {
                self.queue.keep_in_front(waiter);
            }
            self.source.sleep_for(cost, &self.pace)
        } else {
            self.wake_head_unless(head_before);
            // It is woken when it becomes the head. This is only in case the head is stuck.
            self.pace.due_in(cost, self.demand.total()).max(waiter.waited(now)) + GRACE
        };
        let recheck_at = clock::expiry(|| now, sleep);
        match self.pace.pause_left() {
            Duration::ZERO => Delay::Queue { recheck_at },
            left => Delay::Pause { until: now + left, recheck_at },
        }
    }

    /// Whether a waiter that lets others go first would need this long to get its `cost` again.
    pub(super) fn takes_to_earn(&self, cost: u32, time: Duration) -> bool {
        time <= self.pace.time_to_earn(cost) + TIMER_SLACK
    }

    /// The head keeps its position while it waits this long for another limit.
    pub(super) fn excuse_head(&mut self, time: Duration) {
        self.head_is_excused_for = time.saturating_add(GRACE);
    }

    pub(super) fn leave(&mut self, id: Id) {
        let head_before = self.queue.next();
        self.queue.leave(id);
        self.forget(id);
        if head_before == Some(id) {
            self.head_is_excused_for = Duration::ZERO;
        }
        self.wake_head_unless(head_before);
    }

    fn forget(&mut self, id: Id) {
        self.holding_permits.remove(&id);
        self.demand.remove(id);
        self.call_for_stock();
    }

    pub(super) fn settle(&mut self, paid: u32, used: u32, now: Instant) {
        self.catch_up(now);
        self.source.settle(paid, used, &mut self.pace);
        self.call_for_stock();
        self.wake_head_unless(None);
    }

    /// The server has asked for a pause, which a store passes on to the other processes.
    pub(super) fn heed_hint(&mut self, time: Duration, now: Instant) {
        self.pause(time, now);
        self.source.stock().into_iter().for_each(|stock| stock.report_pause(time.min(FAR_FUTURE)));
        self.call_for_stock();
    }

    /// The store has not said that the head must wait.
    pub(super) fn awaits_store(&self) -> bool {
        let cost = self.queue.next().map_or(0, |head| self.demand.cost_of(head));
        !self.source.is_time()
            && self.source.wait_for(cost, &self.pace).is_none_or(|wait| wait.is_zero())
    }

    pub(super) fn call_for_stock(&mut self) {
        if let Some(stock) = self.source.stock() {
            self.queue.raise(&stock.news);
        }
    }

    /// Never shortens a pause.
    pub(super) fn pause(&mut self, time: Duration, now: Instant) {
        self.catch_up(now);
        if time.is_zero() {
            return;
        }
        let has_no_pace = self.rate.period.is_zero() && self.source.is_time();
        if has_no_pace && (!self.pace.is_paused() || self.resume.is_none()) {
            self.resume = Some(Resume::after(time, self.resume.take()));
        }
        self.pace.pause_for(time.min(FAR_FUTURE));
        for id in std::mem::take(&mut self.holding_permits) {
            self.queue.wake(id);
        }
    }

    pub(super) fn wake_head_unless(&mut self, previous_head: Option<Id>) {
        if let Some(head) = self.queue.next().filter(|head| Some(*head) != previous_head) {
            self.queue.wake(head);
        }
    }
}

impl Queued for Tokens {
    fn queue(&mut self) -> &mut Queue {
        &mut self.queue
    }
}
