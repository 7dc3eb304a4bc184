//! The events and errors that describe a call between its steps.

use super::cut_off::CutOff;
use super::parts::Parts;
use super::refused::Refusals;
use super::settings::Settings;
use super::stages::Attempt;
use super::steps::Call;
use super::stopwatch;
use crate::error::Error;
use crate::event;
use crate::guard::protocol::Refusal;

impl<C: Parts> Call<C> {
    #[inline]
    pub fn attempt_event(&self, settings: &Settings<'_>) -> event::Attempt {
        event::Attempt { name: settings.name, attempt: self.attempt_number() }
    }

    /// Reads the clock, so it is made only for a hook.
    #[inline]
    pub fn success_event<A: Parts>(
        &self,
        settings: &Settings<'_>,
        attempt: &Attempt<A>,
    ) -> event::Success {
        let elapsed = stopwatch::elapsed(&attempt.parts, settings).unwrap_or_default();
        event::Success { name: settings.name, attempt: self.attempt_number(), elapsed }
    }

    /// The error that stands in for a refused attempt's result.
    #[cold]
    pub fn refusal_error(&self, settings: &Settings<'_>, refusal: Refusal) -> Error {
        let refused = self.parts.get().map_or(0, |Refusals(count)| *count);
        let (name, attempts) =
            (settings.name, self.progress.failed_attempts.saturating_sub(refused));
        match refusal {
            Refusal::Cancelled => Error::Cancelled { name, attempts },
            Refusal::PastDeadline => {
                Error::DeadlineExceeded { name, attempts, limit: settings.deadline }
            }
            Refusal::CircuitOpen { retry_in } => Error::CircuitOpen { name, attempts, retry_in },
            Refusal::Limited { waited } => Error::Limited { name, attempts, waited },
        }
    }

    /// The error that stands in for the result of an attempt that was cut off.
    #[cold]
    pub fn cut_off_error(&self, settings: &Settings<'_>, cut_off: CutOff) -> Error {
        let (name, attempts) = (settings.name, self.attempt_number());
        match cut_off {
            CutOff::Timeout => Error::TimedOut { name, attempts, limit: settings.timeout },
            CutOff::Cancelled => Error::Cancelled { name, attempts },
            CutOff::Injected => Error::Injected { name, attempts },
            CutOff::Deadline => {
                Error::DeadlineExceeded { name, attempts, limit: settings.deadline }
            }
        }
    }
}
