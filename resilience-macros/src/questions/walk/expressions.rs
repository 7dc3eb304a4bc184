//! What each kind of expression gives, and what it does to a place.

use super::variables::Variable;
use super::{Assignment, Step, Walk};
use crate::options::PlaceName;
use crate::plan::Form;
use crate::questions::flow::{Ending, Value};
use crate::questions::place::{Access, Place};
use crate::questions::risk::Harm;
use crate::questions::table::Effect;
use crate::syntax::{as_ident, is_compound_assignment, is_constant_name, leaves, peel, root};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, UnOp};

impl Walk<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        match peel(expr) {
            Expr::Path(path) => return self.named(path),
            Expr::Field(field) => {
                let name = field.member.to_token_stream().to_string();
                return self.part_of(&field.base, |place| place.field(name));
            }
            Expr::Index(index) => {
                self.value(&index.index);
                return self.part_of(&index.expr, |place| place);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                return self.part_of(&unary.expr, |place| place);
            }
            Expr::Reference(reference) => return self.reference(reference),
            Expr::Call(call) => return self.function_call(call),
            Expr::MethodCall(call) => {
                return match self.method_call(call) {
                    (subject, Some(Effect::Tests { .. })) => {
                        self.discard(&subject);
                        Value::default()
                    }
                    (value, _) => value,
                };
            }
            Expr::Macro(call) => return self.macro_call(&call.mac),
            Expr::Await(awaited) => return self.awaited(&awaited.base),
            Expr::Try(tried) => {
                let value = self.value(&tried.expr);
                self.exit_on_failure(&value);
                return Value { cannot_fail: false, ..value };
            }
            Expr::Block(block) => return self.labelled_block(block),
            Expr::Unsafe(block) => return self.block(&block.block),
            Expr::Async(block) => return self.as_function(|walk| walk.block(&block.block)),
            Expr::Closure(closure) => return self.closure(closure),
            Expr::If(choice) => return self.if_else(choice),
            Expr::Match(choice) => return self.match_arms(choice),
            Expr::Loop(each) => return self.repeat(&each.label, &each.body, |_| None),
            Expr::While(each) => {
                return self
                    .repeat(&each.label, &each.body, |walk| Some(walk.condition(&each.cond)));
            }
            Expr::ForLoop(each) => return self.for_loop(each),
            Expr::Return(returned) => {
                let value = self.value_or_unit(returned.expr.as_deref());
                self.scope.has_returned_early = true;
                self.exit(value);
            }
            Expr::Break(broken) => {
                let value = self.value_or_unit(broken.expr.as_deref());
                self.break_to(&broken.label, value);
            }
            Expr::Continue(continued) => self.continue_at(&continued.label),
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::Binary(update) if is_compound_assignment(update.op) => {
                self.value(&update.right);
                self.value(&update.left);
                self.check_write_to_state(&update.left, expr);
            }
            Expr::Tuple(unit) if unit.elems.is_empty() => {}
            other => {
                visit::visit_expr(self, other);
                return Value::default();
            }
        }
        Value::success()
    }

    fn value_or_unit(&mut self, expr: Option<&Expr>) -> Value {
        expr.map_or_else(Value::success, |expr| self.value(expr))
    }

    pub(super) fn variable(&mut self, name: &Ident) -> Option<&mut Variable> {
        self.scope.variables.find(name).map(|(_, variable)| variable)
    }

    fn named(&mut self, path: &syn::ExprPath) -> Value {
        let Some(name) = path.path.segments.last().map(|last| &last.ident) else {
            return Value::default();
        };
        let is_bare = path.path.segments.len() == 1;
        if let Some((id, variable)) = self.scope.variables.find(name).filter(|_| is_bare) {
            self.found.local_uses.push(id);
            return variable.value.clone();
        }
        Value::at(self.surroundings.place(name).filter(|_| is_bare || is_constant_name(name)))
    }

    fn part_of(&mut self, whole: &Expr, part: impl FnOnce(Place) -> Place) -> Value {
        Value::at(self.value(whole).place.map(|place| Place { is_reference: false, ..part(place) }))
    }

    fn reference(&mut self, reference: &syn::ExprReference) -> Value {
        let access = match reference.mutability {
            Some(_) => {
                self.check_write_to_state(&reference.expr, reference);
                Access::Unique
            }
            None => Access::Shared,
        };
        let value = self.value(&reference.expr);
        Value { place: value.place.map(|place| place.borrowed(access)), ..value }
    }

    /// It may run at once, later or never. Its value stands for what it returns.
    fn closure(&mut self, closure: &syn::ExprClosure) -> Value {
        let never_runs = Ending { flow: self.flow.clone(), value: Value::success() };
        let runs = self.branch(self.flow.clone(), |walk| {
            walk.as_function(|walk| {
                closure.inputs.iter().for_each(|input| walk.bind(input, Value::default()));
                walk.value(&closure.body)
            })
        });
        Value { place: None, ..self.join([runs, never_runs]) }
    }

    pub(super) fn awaited(&mut self, future: &Expr) -> Value {
        let first_risk = self.next_risk();
        let value = self.value(future);
        if let Some(id) = value.take.filter(|id| *id >= first_risk) {
            self.found.risks[id].is_awaited = true;
        }
        self.found.awaits += 1;
        self.may_wait();
        let (surroundings, risks) = (self.surroundings, &self.found.risks);
        let is_lost = |id: &usize| {
            // Half a request or half a reply harms the next call too, so that needs no retry.
            let is_cut_short = *id >= first_risk && risks[*id].harm.leaves_half_a_message();
            surroundings.repeats_after_cut() || (is_cut_short && surroundings.cuts_off())
        };
        let open = self.flow.without_data_from(&value).open;
        self.found.losses.extend(open.into_iter().filter(is_lost));
        value
    }

    fn assign(&mut self, assignment: &syn::ExprAssign) {
        let local_uses_before = self.found.local_uses.len();
        let value = self.value(&assignment.right);
        let may_hold_taken = self.found.local_uses.len() > local_uses_before;
        let stored = self.stored(value.clone());
        if matches!(*assignment.left, Expr::Infer(_)) {
            return self.discard(&value);
        }
        if let Some(variable) = as_ident(&assignment.left).and_then(|name| self.variable(name)) {
            variable.value = stored;
            // This counts as a use.
            self.value(&assignment.left);
            return;
        }
        self.check_write_to_state(&assignment.left, assignment);
        let target = self.value(&assignment.left).place;
        let Some(Place { name, .. }) = target.filter(|place| place.access != Access::Cloned) else {
            return;
        };
        let is_some =
            matches!(peel(&assignment.right), Expr::Call(call) if is_named(&call.func, "Some"));
        if !is_named(&assignment.right, "None") {
            self.found.put_back.push(Assignment { place: name.clone(), is_some });
        }
        // `x = mem::take(&mut x).with(..)` only changes `x`.
        let mentions_itself = leads_back(&assignment.right, &assignment.left);
        self.close(|risk| {
            name.contains(&risk.place)
                && (risk.harm != Harm::Takes || may_hold_taken || mentions_itself)
        });
        // Unless a test guards it, the retry would assign again, and overwrite what was stored.
        if self.scope.depth > 0 {
            self.settle(&value);
        }
        // A connection that is made only where there is none is often that of an earlier attempt.
        if !(mentions_itself || (is_some && self.scope.depth > 0)) {
            self.flow.renew(name);
        }
    }

    fn check_write_to_state(&mut self, target: &Expr, code: &dyn ToTokens) {
        let Some(name) = root(target).filter(|_| self.surroundings.form == Form::Stream) else {
            return;
        };
        let place = PlaceName::of(name);
        if self.surroundings.is_state(place.root()) && self.variable(name).is_none() {
            let step = Step { name: "", code, local_uses_before: 0 };
            self.lose(Harm::ChangesState, place, &step);
        }
    }
}

fn is_named(expr: &Expr, wanted: &str) -> bool {
    as_ident(expr).is_some_and(|name| name == wanted)
}

/// Whether the text of `target` is a part of `value`.
fn leads_back(value: &Expr, target: &Expr) -> bool {
    let words = |expr: &Expr| {
        let tokens = leaves(expr.to_token_stream());
        Vec::from_iter(tokens.iter().map(ToString::to_string).filter(|word| word != "*"))
    };
    let wanted = words(target);
    words(value).windows(wanted.len().max(1)).any(|found| found == wanted)
}

/// Any other expression only evaluates its operands.
impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.value(expr);
    }

    skip!(visit_item: &syn::Item, visit_type: &syn::Type, visit_attribute: &syn::Attribute);
}
