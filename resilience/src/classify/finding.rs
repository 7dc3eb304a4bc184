//! What one error in a chain of causes says about a failure.

use super::predicates::without_retry;
use crate::policy::verdict::Verdict;

#[derive(Clone, Copy)]
pub(super) struct Finding {
    /// The verdict for an operation that is safe to repeat.
    pub(super) verdict: Verdict,
    pub(super) effect: Effect,
    /// If not, a known cause further down the chain replaces the verdict.
    pub(super) is_final: bool,
}

/// Whether the operation took effect.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    None,
    Possible,
    /// None, if a cause further down the chain says so.
    AsTheCauseSays,
}

impl Finding {
    pub(super) const fn may_have_run(verdict: Verdict) -> Self {
        Self { verdict, effect: Effect::Possible, is_final: true }
    }

    #[cfg(feature = "std")]
    pub(super) const fn had_no_effect(verdict: Verdict) -> Self {
        Self { verdict, effect: Effect::None, is_final: true }
    }

    /// For an error that mostly wraps another, which knows better.
    pub(super) const fn unless_cause_is_known(verdict: Verdict, effect: Effect) -> Self {
        Self { verdict, effect, is_final: false }
    }

    pub(super) fn refined_by(self, cause: Self) -> Self {
        let effect = if self.effect == Effect::AsTheCauseSays { cause.effect } else { self.effect };
        Self { effect, ..cause }
    }

    /// The verdict for an operation that must not happen twice.
    pub(super) fn unsent(self) -> Verdict {
        if self.effect == Effect::None { self.verdict } else { without_retry(self.verdict) }
    }
}
