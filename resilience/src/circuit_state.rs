use core::fmt;

/// Whether a [`CircuitBreaker`](crate::CircuitBreaker) lets attempts through.
///
/// It displays in snake case, as logs and metrics show it: `half_open`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CircuitState {
    /// Every attempt passes.
    Closed,
    /// No attempt passes.
    Open,
    /// One probe passes.
    HalfOpen,
}

impl CircuitState {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Closed => "closed",
            Self::Open => "open",
            Self::HalfOpen => "half_open",
        }
    }
}

impl fmt::Display for CircuitState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.label())
    }
}
