//! Whether a further copy may start. A refusal only means no copy.

use crate::call::guard::Guard;
use crate::call::kept::{Room, Stopwatch, Timeline};
use crate::call::settings::Settings;
use crate::call::steps::{Attempt, Call};
use crate::context::enclosing::Enclosing;
use crate::guard::probe;
use crate::observe;
use crate::platform::clock;

/// Each of `budgets` pays for the copy as for a retry.
#[cold]
pub fn admit_copy<S: Room<Stopwatch>, G: Guard>(
    call: &Call<impl Room<Enclosing>, impl Room<Timeline>>,
    settings: &Settings<'_>,
    guards: G,
    budgets: impl Guard,
) -> Option<Attempt<S, G::Ticket>> {
    let enclosing = Enclosing::current();
    let is_forbidden = enclosing.single_layer
|| enclosing.has_alternative
        || settings.is_background()
        || enclosing.deadline.is_some_and(clock::has_passed)
        || probe::is_inside_any()
        || !guards.has_room_to_spare()
        // Asked first and paid last, since neither a token nor a payment can be given back.
        || !budgets.has_room_to_spare();
    if is_forbidden {
        return None;
    }
    let (mut attempt, mut candidate) = (Attempt::empty(), call.candidate(settings));
    candidate.is_optional = true;
    call.ask(&candidate, &mut attempt, &guards).ok()?;
    budgets.pay_for_retry(settings).ok()?;
    observe::hedge(settings.name, settings.method, settings.subject);
    Some(attempt)
}
