use super::finding::Finding;
use super::link::{AnyError, find};
use super::predicates::Classify;
use crate::error::Error;
use crate::policy::verdict::Verdict;

/// `TimedOut` and `Injected` are transient, an open circuit is [`Verdict::Fail`], and the others are
/// [`Verdict::Stop`].
impl Classify for Error {
    fn transient(&self) -> Verdict {
        match self {
            Self::TimedOut { .. } | Self::Injected { .. } => Verdict::Retry,
            // The caller's lack of time, and its own queue, say nothing about the service.
            Self::DeadlineExceeded { .. }
            | Self::Limited { .. }
            | Self::Cancelled { .. }
            | Self::NoCandidates => Verdict::Stop,
            Self::CircuitOpen { .. } => Verdict::Fail,
        }
    }
}

pub(super) fn examine(error: &AnyError) -> Option<Finding> {
    find::<Error>(error).map(|error| Finding::may_have_run(error.transient()))
}
