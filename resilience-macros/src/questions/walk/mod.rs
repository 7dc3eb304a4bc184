//! Follows the body in the order that it runs, and keeps the list of risks.

mod calls;
mod control;
mod expressions;
mod macros;
mod patterns;
mod recursion;
mod variables;

use super::flow::{Ending, Flow, RiskId, Risks, Value};
use super::risk::{Harm, Risk};
use super::surroundings::Surroundings;
use crate::options::PlaceName;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Block, Expr};
use variables::{VariableId, Variables};

/// The first step that loses something, on some path through the body.
pub fn first_loss(body: &Block, surroundings: &Surroundings<'_>) -> Option<Risk> {
    let mut walk = Walk {
        surroundings,
        flow: Flow::default(),
        found: Found::default(),
        scope: Scope::default(),
    };
    walk.hooks();
    let end = walk.as_function(|walk| walk.block(body));
    let Found { mut risks, mut losses, put_back, .. } = walk.found;
    if surroundings.repeats() {
        losses.extend(Ending { flow: walk.flow, value: end }.losses());
    }
    let is_real = |id: &RiskId| !put_back.iter().any(|slot| slot.excuses(&risks[*id]));
    losses.into_iter().filter(is_real).min().map(|id| risks.swap_remove(id))
}

struct Walk<'a> {
    surroundings: &'a Surroundings<'a>,
    flow: Flow,
    found: Found,
    scope: Scope,
}

/// What holds for the whole body, whichever path it takes.
#[derive(Default)]
struct Found {
    risks: Vec<Risk>,
    /// The risks that do harm, whatever the body returns.
    losses: Risks,
    put_back: Vec<Assignment>,
    /// The places to which the attempt has sent a request.
    requested: Vec<PlaceName>,
    /// The places that the attempt has cloned, each with the number of exits before that.
    cloned: Vec<(PlaceName, usize)>,
    /// Each use of a local variable so far.
    local_uses: Vec<VariableId>,
    /// How often the walk has met an `.await`.
    awaits: usize,
}

/// What surrounds the current point.
#[derive(Default)]
struct Scope {
    variables: Variables,
    /// The ways out of the innermost function, closure or `async` block, so far.
    exits: Vec<Ending>,
    targets: Vec<control::Target>,
    /// How many branches, loops and closures the point is in.
    depth: usize,
    is_in_box: bool,
    has_returned_early: bool,
}

/// Somewhere, the body stores a value in this place.
struct Assignment {
    place: PlaceName,
    is_some: bool,
}

impl Assignment {
    /// To take an `Option` and assign it again is the right way to drop a connection whose request was cut off.
    fn excuses(&self, risk: &Risk) -> bool {
        risk.harm == Harm::Takes
            && risk.place == self.place
            && (self.is_some || risk.step == "take")
    }
}

impl Walk<'_> {
    /// A hook may rewind a place for the next attempt. What a hook takes, it means to take each time.
    fn hooks(&mut self) {
        let options = self.surroundings.options;
        let hooks = [
            options.before_retry.as_ref().map(|given| &given.value.0),
            options.on_attempt.as_ref().map(|given| &given.value.0),
            options.on_retry.as_ref().map(|given| &given.value.0),
            options.on_failure.as_ref().map(|given| &given.value.0),
        ];
        hooks.into_iter().flatten().for_each(|hook| _ = self.value(&hook.to_expr()));
        self.flow.open.clear();
        self.found = Found::default();
    }

    fn next_risk(&self) -> RiskId {
        self.found.risks.len()
    }

    /// Notes a step, unless the options or the body have seen to its place.
    fn open(&mut self, harm: Harm, place: &PlaceName, step: &Step<'_>) -> Option<RiskId> {
        let is_renewed = self.flow.renewed.iter().any(|renewed| renewed.contains(place));
        (!is_renewed && !self.surroundings.is_answered(place)).then(|| {
            let id = self.note(harm, place.clone(), step);
            self.flow.open.insert(id);
            id
        })
    }

    /// Notes a step that does harm whatever follows it.
    fn lose(&mut self, harm: Harm, place: PlaceName, step: &Step<'_>) {
        let id = self.note(harm, place, step);
        self.found.losses.insert(id);
    }

    fn note(&mut self, harm: Harm, place: PlaceName, step: &Step<'_>) -> RiskId {
        let fits_in_state = self.found.local_uses.len() == step.local_uses_before
            && !self.scope.targets.iter().any(|target| target.is_loop);
        let code: TokenStream = step.code.to_token_stream();
        self.found.risks.push(Risk {
            harm,
            place,
            step: step.name.to_owned(),
            code,
            fits_in_state,
            is_awaited: false,
        });
        self.next_risk() - 1
    }

    /// Closes the open risks that `is_undone` picks.
    fn close(&mut self, is_undone: impl Fn(&Risk) -> bool) {
        self.flow.open.retain(|id| !is_undone(&self.found.risks[*id]));
    }

    /// The body has no use for this value, so it misses nothing if a retry cannot get it again.
    fn discard(&mut self, value: &Value) {
        if !value.is_named {
            self.settle(value);
        }
    }

    /// Closes the risk of the take that gave this value, if any did.
    fn settle(&mut self, value: &Value) {
        if let Some(id) = value.take {
            self.flow.open.remove(&id);
        }
    }

    /// Evaluates an expression whose result is not used.
    fn effect_of(&mut self, expr: &Expr) {
        let value = self.value(expr);
        self.discard(&value);
    }

    /// The body waits here, perhaps for a channel to close that a spare clone keeps open.
    fn may_wait(&mut self) {
        let Found { risks, losses, .. } = &mut self.found;
        losses.extend(self.flow.open.iter().filter(|id| risks[**id].harm == Harm::LetsGo));
    }
}

/// The call that the walk has reached.
struct Step<'a> {
    name: &'a str,
    code: &'a dyn ToTokens,
    local_uses_before: usize,
}
