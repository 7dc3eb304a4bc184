use core::fmt;

/// Why a call gave up. Where several hold, it is the first in this list.
///
/// It displays in snake case, as logs and metrics show it: `not_retryable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The predicate said [`Stop`](crate::Verdict::Stop) or [`Fail`](crate::Verdict::Fail).
    NotRetryable,
    /// The retries are used up, or a `backoff` function has given `None`.
    Exhausted,
    /// An enclosing `single_layer` call does the retrying, or a [`failover`](crate::failover()) has another candidate.
    OuterLayer,
    /// The circuit breaker is open.
    CircuitOpen,
    /// The server asked for a longer wait than `max_retry_after`.
    RetryAfterTooLong,
    /// The wait would reach `max_elapsed` or a deadline or exceed `max_total_delay`, or the deadline ended the call.
    OutOfTime,
    /// The retry budget has no retry left.
    BudgetEmpty,
    /// The `stop_on` future finished during a wait, or the `cancel_on` future at any time.
    Stopped,
    /// A concurrency limit or a rate limit did not let the attempt through in time.
    Limited,
    /// The predicate said [`Unrecognized`](crate::Verdict::Unrecognized): it knows neither the error nor
    /// any of its causes.
    Unrecognized,
    /// A stream broke after its first item, under `on_break = give_up`.
    BrokeOff,
}

impl Reason {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::NotRetryable => "not_retryable",
            Self::Exhausted => "exhausted",
            Self::OuterLayer => "outer_layer",
            Self::CircuitOpen => "circuit_open",
            Self::RetryAfterTooLong => "retry_after_too_long",
            Self::OutOfTime => "out_of_time",
            Self::BudgetEmpty => "budget_empty",
            Self::Stopped => "stopped",
            Self::Limited => "limited",
            Self::Unrecognized => "unrecognized",
            Self::BrokeOff => "broke_off",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.label())
    }
}
