//! The copies that are running, and the timer for the next.

use super::latencies::Latencies;
use crate::call::cut_off::CutOff;
use crate::call::enclosed;
use crate::call::failure::Failed;
use crate::call::guard::Ticket;
use crate::call::kept::{Room, Timeline};
use crate::call::steps::{Attempt, Call};
use crate::context::enclosing::Enclosing;
use crate::platform::clock::{self, Instant};
use crate::platform::timer::{self, Timer};
use crate::policy::verdict::Verdict;
use pin_project_lite::pin_project;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

pin_project! {
    pub struct Race<S, K, F> {
        // In place, so that a call that needs no copy allocates nothing.
        #[pin]
        first: Runner<S, K, F>,
        others: Vec<Pin<Box<Runner<S, K, F>>>>,
        #[pin]
        timer: Timer,
        delay: Duration,
        copies_left: u32,
        highest_number: u32,
        // Where the first copy's latency goes, and when that copy started. Later copies are left
        // out: only their quick responses would be seen.
        sample: Option<(&'static Latencies, Instant)>,
        // A copy that failed was told not to retry before this.
        hint_ends: Option<Instant>,
    }
}

pin_project! {
    /// Both options are `None` once the copy has ended.
    struct Runner<S, K, F> {
        #[pin]
        body: Option<F>,
        attempt: Option<Attempt<S, K>>,
        number: u32,
    }
}

/// A copy that has ended, with its body's outcome.
type Ended<S, K, F> = (Attempt<S, K>, <F as Future>::Output);

/// Makes events and errors speak of this attempt.
fn focus_on<C, T>(call: &mut Call<C, T>, number: u32) {
    call.failed_attempts = number - 1;
}

impl<S, K: Ticket, F: Future> Race<S, K, F> {
    /// `delay` is `Duration::MAX` for no copies.
    pub fn new(delay: Duration, copies: u32, latencies: Option<&'static Latencies>) -> Self {
        Self {
            first: Runner { body: None, attempt: None, number: 0 },
            others: Vec::new(),
            timer: Timer::Never,
            delay,
            copies_left: copies,
            highest_number: 0,
            sample: latencies.map(|latencies| (latencies, clock::now())),
            hint_ends: None,
        }
    }

    /// Starts the attempt that the call is focused on.
    #[inline]
    pub fn start(
        mut self: Pin<&mut Self>,
        call: &Call<impl Room<Enclosing>, impl Room<Timeline>>,
        attempt: Attempt<S, K>,
        body: F,
    ) {
        let (mut this, number) = (self.as_mut().project(), call.attempt_number());
        let runner = Runner { body: Some(body), attempt: Some(attempt), number };
        if std::mem::replace(this.highest_number, number) == 0 {
            this.first.set(runner);
        } else {
            this.others.push(Box::pin(runner));
        }
    }

    /// Waits until a copy ends, or gives `None` when a further one is due. Either way, it focuses the
    /// call on that copy.
    pub fn next<C: Room<Enclosing>, T>(
        mut self: Pin<&mut Self>,
        call: &mut Call<C, T>,
    ) -> impl Future<Output = Option<Ended<S, K, F>>> {
        poll_fn(move |context| self.as_mut().poll_next(call, context))
    }

    #[inline]
    fn poll_next<C: Room<Enclosing>, T>(
        self: Pin<&mut Self>,
        call: &mut Call<C, T>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Ended<S, K, F>>> {
        let mut this = self.project();
        if let Some(ended) = this.first.poll(call, context) {
            return Poll::Ready(Some(ended));
        }
        let mut others = this.others.iter_mut();
        if let Some(ended) = others.find_map(|other| other.as_mut().poll(call, context)) {
            return Poll::Ready(Some(ended));
        }
        if *this.copies_left == 0 {
            return Poll::Pending;
        }
        if let Timer::Never = *this.timer {
            this.timer.set(Timer::at(clock::expiry(clock::now, *this.delay)));
        }
        timer::poll_limit(this.timer.as_mut(), context).map(|()| {
            this.timer.set(Timer::Never);
            *this.copies_left -= 1;
            focus_on(call, this.highest_number.saturating_add(1));
            None
        })
    }

    /// Ends a copy that is running with this outcome, when the whole call is cancelled.
    #[cold]
    pub fn cut_off<C: Room<Enclosing>, T>(
        self: Pin<&mut Self>,
        call: &mut Call<C, T>,
        outcome: F::Output,
    ) -> Option<Ended<S, K, F>> {
        let this = self.project();
        focus_on(call, *this.highest_number);
        let mut runners =
            std::iter::once(this.first).chain(this.others.iter_mut().map(Pin::as_mut));
        Some((runners.find_map(Runner::stop)?, outcome))
    }

    /// Drops the copies that are still running. They teach the guards nothing.
    pub fn finish(mut self: Pin<&mut Self>) {
        self.as_mut().take_sample();
        let this = self.project();
        if this.others.is_empty() && this.first.attempt.is_none() {
            return;
        }
        for runner in std::iter::once(this.first).chain(this.others.iter_mut().map(Pin::as_mut)) {
            if let Some(mut loser) = runner.stop() {
                loser.ticket.disregard();
            }
        }
    }

    /// Says whether this failure ends the race. If not, other copies are still running.
    pub fn is_ended_by(mut self: Pin<&mut Self>, failed: &mut Failed) -> bool {
        let is_first = failed.number == self.first.number;
        if is_first && failed.cut_off == Some(CutOff::Timeout) {
            self.as_mut().take_sample();
        }
        let this = self.as_mut().project();
        // An outage's quick errors would pull the percentile down.
        if (is_first && failed.verdict != Verdict::Stop) || CutOff::reason(failed.cut_off).is_some()
        {
            *this.sample = None;
        }
        if let Verdict::Busy | Verdict::After(_) | Verdict::Uncounted(_) = failed.verdict {
            *this.copies_left = 0;
        }
        if let Verdict::After(hint) = failed.verdict {
            let ends = clock::now() + hint.min(clock::FAR_FUTURE);
            *this.hint_ends = Some(ends).max(*this.hint_ends);
        }
        let mut runners =
            std::iter::once(&*this.first).chain(this.others.iter().map(|other| &**other));
        if failed.verdict.retries() && runners.any(|runner| runner.attempt.is_some()) {
            return false;
        }

        failed.attempts = *this.highest_number;
        let hint = this.hint_ends.map(clock::time_until).filter(|hint| !hint.is_zero());
        match (hint, failed.verdict) {
            (Some(hint), Verdict::After(own)) => failed.verdict = Verdict::After(hint.max(own)),
            (Some(hint), verdict) if verdict.retries() => failed.verdict = Verdict::After(hint),
            _ => {}
        }
        self.finish();
        true
    }

    /// If the first copy is still running, its time so far is above the percentile, which is all
    /// that matters.
    fn take_sample(self: Pin<&mut Self>) {
        if let Some((latencies, started)) = self.project().sample.take() {
            latencies.record(clock::nanoseconds_between(started, clock::now()));
        }
    }
}

impl<S, K: Ticket, F: Future> Runner<S, K, F> {
    #[inline]
    fn poll<C: Room<Enclosing>, T>(
        mut self: Pin<&mut Self>,
        call: &mut Call<C, T>,
        context: &mut Context<'_>,
    ) -> Option<Ended<S, K, F>> {
        let this = self.as_mut().project();
        let (body, attempt) = (this.body.as_pin_mut()?, this.attempt.as_ref()?);
        let Poll::Ready(outcome) =
            enclosed::run(&call.context, &attempt.ticket, || body.poll(context))
        else {
            return None;
        };
        focus_on(call, *this.number);
        Some((self.stop()?, outcome))
    }

    fn stop(self: Pin<&mut Self>) -> Option<Attempt<S, K>> {
        let mut this = self.project();
        this.body.set(None);
        this.attempt.take()
    }
}
