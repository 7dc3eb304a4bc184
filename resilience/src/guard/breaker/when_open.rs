use crate::policy::decision::Objection;
use crate::policy::reason::Reason;
use core::time::Duration;

/// What a call does while its breaker is open.
///
/// It is the value of `DependencyConfig::when_open`. The option `when_open` takes the same in snake
/// case, and so does a config file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhenOpen {
    /// It ends at once. This is the default for a breaker with written numbers, and for one that is
    /// forced open. If it is written, a dependency's default guards refuse a call too, in place of holding it.
    GiveUp,
    /// The refused attempt is used up, and the call sleeps until a probe is due.
    Wait,
    /// The refused attempt is used up, and the call backs off as after a failure.
    Retry,
}

impl WhenOpen {
    /// The breaker refuses attempts for `retry_in` more.
    pub(crate) fn objection(self, retry_in: Duration) -> Objection {
        match self {
            Self::GiveUp => Objection::GiveUp(Reason::CircuitOpen),
            Self::Wait => Objection::Postpone(retry_in),
            Self::Retry => Objection::Postpone(Duration::ZERO),
        }
    }
}
