//! Takes a permit or tokens for code that is no resilient call. It goes through the same steps as an attempt.

use super::admission::Admission;
use super::concurrency::{ConcurrencyLimit, Permit};
use super::guard::Limits;
use super::rate::RateLimit;
use crate::call::failure::Answer;
use crate::call::settings::Settings;
use crate::call::steps::{Attempt, Call};
use crate::call::wait::wait_in_queue;
use crate::error::Error;
use crate::platform::clock::Clock;
use std::time::Duration;

impl ConcurrencyLimit {
    /// Waits for a place, in the same queue as the calls that name this limit. Dropping the future leaves the queue.
    ///
    /// An adaptive limit counts the permit, but learns nothing from it. A call on this limit that you make while
    /// you hold the permit needs a place of its own.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() {
    /// let streams = resilience::ConcurrencyLimit::new(1);
    /// let permit = streams.acquire().await;
    /// assert!(streams.try_acquire().is_err());
    /// drop(permit);
    /// assert!(streams.try_acquire().is_ok());
    /// # }
    /// ```
    pub async fn acquire(&self) -> Permit {
        match self.take_free_place() {
            Some(permit) => permit,
            None => Box::pin(wait_for(Limits::NONE.concurrency(self))).await.into_permit(self),
        }
    }

    /// Takes a place if that needs no wait.
    ///
    /// # Errors
    ///
    /// [`Error::Limited`] if the limit is full.
    pub fn try_acquire(&self) -> Result<Permit, Error> {
        match self.take_free_place() {
            Some(permit) => Ok(permit),
            None => Ok(ask_once(Limits::NONE.concurrency(self))?.into_permit(self)),
        }
    }
}

impl RateLimit {
    /// Waits for `cost` tokens and takes them, in the same queue as the calls that name this limit. Dropping the
    /// future leaves the queue, and takes nothing.
    pub async fn acquire(&self, cost: u32) {
        if !self.try_take(cost, Clock::Timer) {
            Box::pin(wait_for(Limits::NONE.rate([self.cost(cost)]))).await;
        }
    }

    /// Takes `cost` tokens if that needs no wait. A limit whose tokens come from a store always needs one.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
    /// let quota = resilience::RateLimit::new(10, Duration::from_secs(1)).burst(10);
    /// assert_eq!((quota.try_acquire(7), quota.available()), (Ok(()), 3));
    /// assert_eq!(quota.try_acquire(5).unwrap_err().retry_after(), Some(Duration::from_millis(200)));
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limited`], whose [`retry_after`](Error::retry_after) says when to come back.
    pub fn try_acquire(&self, cost: u32) -> Result<(), Error> {
        if self.try_take(cost, Clock::Timer) {
            return Ok(());
        }
        ask_once(Limits::NONE.rate([self.cost(cost)])).map(drop)
    }
}

/// Nothing refuses it.
async fn wait_for<const RATES: usize>(limits: Limits<'_, RATES>) -> Admission {
    const PATIENT: Settings<'_> = Settings { name: "acquire", ..Settings::DEFAULT };
    let call = Call::PLAIN;
    let mut attempt = Attempt::<(), _>::empty();
    loop {
        let admission = call.admit::<true, _, _>(&PATIENT, &mut attempt, limits);
        let Answer::Wait(until) = admission else { return attempt.ticket };
        wait_in_queue(&attempt, until).await;
    }
}

/// Is refused where an attempt would wait.
#[cold]
fn ask_once<const RATES: usize>(limits: Limits<'_, RATES>) -> Result<Admission, Error> {
    const HURRIED: Settings<'_> = Settings {
        name: "try_acquire",
        queue_timeout: Duration::ZERO,
        can_be_refused: true,
        ..Settings::DEFAULT
    };
    let call = Call::PLAIN;
    let mut attempt = Attempt::<(), _>::empty();
    match call.admit::<true, _, _>(&HURRIED, &mut attempt, limits) {
        Answer::Granted(_) => Ok(attempt.ticket),
        Answer::Refused(error, _) => Err(error),
        // Only a store could say whether there is room.
        Answer::Wait(_) => Err(Error::Limited {
            name: HURRIED.name,
            attempts: 0,
            waited: Duration::ZERO,
            retry_in: None,
        }),
    }
}
