//! Looks a call up in the table, and applies its effect.

use super::{Assignment, Step, Walk};
use crate::questions::flow::{RiskId, Value};
use crate::questions::place::{Access, Cursor, Place};
use crate::questions::risk::Harm;
use crate::questions::table::{self, Call, Effect, Needs};
use crate::syntax::{is_word, leaves, peel};
use quote::ToTokens;
use std::mem;
use syn::Expr;

impl Walk<'_> {
    /// After a test such as `is_none`, the value is the one that was tested.
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> (Value, Option<Effect>) {
        self.check_method_for_recursion(call);
        let operands: Vec<_> = [&*call.receiver].into_iter().chain(&call.args).collect();
        let is_relative = call.method == "seek"
            && leaves(call.args.to_token_stream()).iter().any(|token| is_word(token, "Current"));
        let name = if is_relative { "seek_relative".into() } else { call.method.to_string() };
        self.call(&name, &operands, call, 1)
    }

    pub(super) fn function_call(&mut self, call: &syn::ExprCall) -> Value {
        let operands: Vec<_> = call.args.iter().collect();
        let Expr::Path(function) = peel(&call.func) else {
            // A closure that is called where it stands gives its own result.
            let result = self.value(&call.func);
            self.call("()", &operands, call, 0);
            return Value { place: None, take: None, ..result };
        };
        self.check_function_for_recursion(call, &function.path);
        let names = function.path.segments.iter().map(|segment| segment.ident.to_string());
        let name = match (&Vec::from_iter(names)[..], &operands[..]) {
            ([.., variant], [inner]) if variant == "Ok" || variant == "Some" => {
                let inner = self.value(inner);
                let is_success = variant == "Ok" && !self.surroundings.judges_successes();
                return Value { cannot_fail: is_success || inner.cannot_fail, ..inner };
            }
            ([.., module, name], _) => format!("{module}::{name}"),
            ([name], _) => table::imported(name, operands.iter().any(|operand| is_buffer(operand)))
                .map_or_else(|| format!("::{name}"), str::to_owned),
            ([], _) => String::new(),
        };
        self.call(&name, &operands, call, 0).0
    }

    /// The first operand is the call's subject. Those after the first `receivers` are passed to it.
    pub(super) fn call(
        &mut self,
        name: &str,
        operands: &[&Expr],
        code: &dyn ToTokens,
        receivers: usize,
    ) -> (Value, Option<Effect>) {
        let has_buffer = operands.get(1).is_some_and(|argument| is_buffer(argument));
        let call = Call { name, arguments: operands.len().saturating_sub(1), has_buffer };
        if table::effect(&call, |_| true) == Some(Effect::Detaches) {
            return (Value::default(), None);
        }
        let shown = match name {
            "mem::drop" => "drop",
            "seek_relative" => "seek",
            _ => name.trim_start_matches("::"),
        };
        let step = Step { name: shown, code, local_uses_before: self.found.local_uses.len() };
        let is_in_box = self.scope.is_in_box || name == "Box::pin" || name.starts_with("boxed");
        let was_in_box = mem::replace(&mut self.scope.is_in_box, is_in_box);
        let subject = operands.first().map(|subject| self.value(subject)).unwrap_or_default();
        let (first_risk, local_uses) = (self.next_risk(), self.found.local_uses.len());
        let values = Vec::from_iter(operands.iter().skip(1).map(|argument| self.value(argument)));
        self.scope.is_in_box = was_in_box;

        let is_scratch = operands.get(1).is_some_and(|buffer| {
            matches!(peel(buffer), Expr::Reference(to) if matches!(peel(&to.expr), Expr::Repeat(_)))
        });
        let arguments = Arguments {
            values,
            first_risk,
            use_a_local: self.found.local_uses.len() > local_uses,
            is_scratch,
        };
        let effect = table::effect(&call, |needs| has(subject.place.as_ref(), needs));
        if effect != Some(Effect::Drops) && self.surroundings.options.is_blocking() {
            self.may_wait();
        }
        if matches!(effect, None | Some(Effect::Requests | Effect::Moves(_))) {
            let passed = [&subject].into_iter().chain(&arguments.values).skip(receivers);
            let places = Vec::from_iter(passed.filter_map(|value| value.place.clone()));
            places.iter().for_each(|place| self.pass_on(place, &step));
        }
        let value = effect.map(|effect| self.apply(effect, subject, arguments, &step));
        (value.unwrap_or_default(), effect)
    }

    /// A function that is handed a reader, a writer or an iterator is taken to use it.
    pub(super) fn pass_on(&mut self, place: &Place, step: &Step<'_>) {
        if let Some(cursor) = place.cursor.filter(|_| place.is_reference && place.can_be_changed())
        {
            self.open(Harm::Moves(cursor), &place.name, step);
        }
    }

    fn apply(
        &mut self,
        effect: Effect,
        subject: Value,
        arguments: Arguments,
        step: &Step<'_>,
    ) -> Value {
        let changed =
            |change: &dyn Fn(Place) -> Place| Value::at(subject.place.clone().map(change));
        match (effect, &subject.place) {
            (Effect::Passes, _) => {
                // The closure of `map` runs only after a success.
                let mut spared = subject.spared.clone();
                spared.extend(arguments.first_risk..self.next_risk());
                let take = subject.take.filter(|_| step.name != "map");
                return Value { spared, take, cannot_fail: false, ..subject };
            }
            (Effect::Limits, _) => {
                return Value { cannot_fail: false, ..arguments.values[0].clone() };
            }
            (Effect::Tests { .. }, _) => return subject,
            (Effect::Locks, _) => return changed(&Place::locked),
            (Effect::Borrows, _) => return changed(&|place| place.borrowed(Access::Unique)),
            (Effect::Wraps(cursor), _) => {
                return changed(&|place| Place { cursor: place.cursor.or(Some(cursor)), ..place });
            }
            (Effect::Clones, Some(place)) => {
                self.found.cloned.push((place.name.clone(), self.scope.exits.len()));
                return changed(&Place::cloned);
            }
            (Effect::Takes, Some(place)) => return self.take(place, step),
            (Effect::TakesInto, Some(place)) => return self.take_into(place, &arguments, step),
            (Effect::Moves(cursor), Some(place)) => self.advance(place, cursor, step),
            (Effect::Copies, _) => {
                let ends = [(&subject, Cursor::Reader), (&arguments.values[0], Cursor::Writer)];
                for (end, cursor) in ends {
                    let place = end.place.iter().filter(|place| place.can_be_changed());
                    place.for_each(|place| self.advance(place, cursor, step));
                }
            }
            (Effect::Swaps, _) => {
                if let Some(place) = lasting(&subject).or(lasting(&arguments.values[0])) {
                    self.swap(place, step);
                }
            }
            (Effect::Appends, _) => match (lasting(&subject), lasting(&arguments.values[0])) {
                (Some(place), _) => self.refill(place, &arguments),
                (None, Some(source)) => _ = self.take(source, step),
                (None, None) => {}
            },
            (Effect::Requests, Some(place)) => self.found.requested.push(place.name.clone()),
            (Effect::Requests, None) if self.is_taken_handle(&subject) => self.settle(&subject),
            (Effect::Finishes, None) => self.settle(&subject),
            // To clone a buffer and clear it at once is to take its data.
            (Effect::Rewinds, Some(place))
                if step.name == "clear" && self.was_just_cloned(place) =>
            {
                self.take(place, step);
            }
            (Effect::Rewinds, Some(place)) => {
                self.close(|risk| risk.harm != Harm::Takes && place.name.contains(&risk.place));
                self.flow.renew(place.name.clone());
            }
            (Effect::Refills, Some(place)) => self.refill(place, &arguments),
            (Effect::Drops, Some(place))
                if place.has_spare_clone && self.surroundings.is_handle(&place.name) =>
            {
                self.open(Harm::LetsGo, &place.name, step);
            }
            (Effect::Drops, _) => self.discard(&subject),
            (Effect::Unwraps, Some(place)) if place.has_spare_clone => {
                let id = self.open(Harm::NeedsSoleOwner, &place.name, step);
                self.found.losses.extend(id);
            }
            _ => {}
        }
        Value::default()
    }

    fn take(&mut self, place: &Place, step: &Step<'_>) -> Value {
        if step.name == "replace" {
            self.found.put_back.push(Assignment { place: place.name.clone(), is_some: false });
        }
        if table::is_replaceable(step.name, &place.name.0) {
            return Value::default();
        }
        // A reply is the attempt's own, unless a timeout leaves it for the next request to find.
        if self.found.requested.contains(&place.name) {
            if self.surroundings.cuts_off() {
                self.open(Harm::Moves(Cursor::Connection), &place.name, step);
            }
            return Value::default();
        }
        let take = self.open(Harm::Takes, &place.name, step);
        Value { take, spared: take.into_iter().collect(), ..Value::default() }
    }

    fn take_into(&mut self, place: &Place, arguments: &Arguments, step: &Step<'_>) -> Value {
        // These two append, so a buffer that outlives the attempt keeps all that they have read.
        let appends = step.name == "read_buf" || step.name == "recv_many";
        if arguments.is_scratch || (appends && lasting(&arguments.values[0]).is_some()) {
            return Value::default();
        }
        Value { take: None, ..self.take(place, step) }
    }

    fn swap(&mut self, place: &Place, step: &Step<'_>) {
        let open_before = self.flow.open.len();
        self.close(|risk| risk.step == step.name && risk.place == place.name);
        if self.flow.open.len() == open_before {
            self.take(place, step);
        }
    }

    fn advance(&mut self, place: &Place, cursor: Cursor, step: &Step<'_>) {
        // The type knows best, but for whether this step reads or writes.
        let is_clearer = |known: &Cursor| {
            matches!(known, Cursor::File | Cursor::Connection) || cursor == Cursor::Iterator
        };
        self.open(
            Harm::Moves(place.cursor.filter(is_clearer).unwrap_or(cursor)),
            &place.name,
            step,
        );
    }

    fn refill(&mut self, place: &Place, arguments: &Arguments) {
        self.found.put_back.push(Assignment { place: place.name.clone(), is_some: false });
        if arguments.use_a_local {
            self.close(|risk| risk.harm == Harm::Takes && risk.place == place.name);
        }
        // Data that has moved to another lasting place is not lost.
        arguments.values.iter().for_each(|argument| self.settle(argument));
    }

    fn is_taken_handle(&self, value: &Value) -> bool {
        value.take.is_some_and(|id| self.surroundings.is_handle(&self.found.risks[id].place))
    }

    /// Nothing could fail between the clone and this point.
    fn was_just_cloned(&self, place: &Place) -> bool {
        self.found.cloned.contains(&(place.name.clone(), self.scope.exits.len()))
    }
}

struct Arguments {
    values: Vec<Value>,
    /// The risks from this one on were opened inside the arguments.
    first_risk: RiskId,
    use_a_local: bool,
    /// The first is a buffer such as `&mut [0; 64]`, which is dropped with whatever was read into it.
    is_scratch: bool,
}

fn has(place: Option<&Place>, needs: Needs) -> bool {
    match needs {
        Needs::Nothing => true,
        Needs::Original => {
            place.is_some_and(|it| it.access != Access::Cloned || it.can_be_changed())
        }
        Needs::Mutable => place.is_some_and(Place::can_be_changed),
        Needs::Position => place.is_some_and(|it| it.can_be_changed() && it.cursor.is_some()),
    }
}

/// The place, if a change to it outlives the attempt.
fn lasting(value: &Value) -> Option<&Place> {
    value.place.as_ref().filter(|place| has(Some(place), Needs::Original))
}

fn is_buffer(expr: &Expr) -> bool {
    matches!(peel(expr), Expr::Reference(reference) if reference.mutability.is_some())
}
