//! Blocks, branches and loops: the paths through the body.

use super::patterns::{Data, data_in};
use super::{Step, Walk};
use crate::questions::flow::{Ending, Flow, RiskId, Value};
use crate::questions::place::{Access, Cursor};
use crate::questions::table::Effect;
use crate::syntax::{as_ident, peel};
use proc_macro2::Ident;
use std::mem;
use syn::{BinOp, Block, Expr, Label, Lifetime, Lit, Pat, Stmt, UnOp};

/// A loop or a labelled block.
pub struct Target {
    label: Option<Lifetime>,
    pub is_loop: bool,
    breaks: Vec<Ending>,
    continues: Vec<Flow>,
}

impl Walk<'_> {
    /// Runs a body, a closure or an `async` block, which `return` and `?` leave.
    pub(super) fn as_function(&mut self, run: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = (mem::take(&mut self.scope.exits), mem::take(&mut self.scope.targets));
        let value = self.scoped(run);
        self.exit(value);
        self.scope.targets = outer.1;
        let exits = mem::replace(&mut self.scope.exits, outer.0);
        self.join(exits)
    }

    pub(super) fn exit(&mut self, value: Value) {
        let ending = self.leave(value);
        self.scope.exits.push(ending);
    }

    /// Leaves the function if `value` is a failure, and otherwise goes on.
    pub(super) fn exit_on_failure(&mut self, value: &Value) {
        let value = Value { place: None, take: None, ..value.clone() };
        self.scope.exits.push(Ending { flow: self.flow.clone(), value });
    }

    pub(super) fn block(&mut self, block: &Block) -> Value {
        self.scoped(|walk| {
            let mut last = Value::success();
            for statement in &block.stmts {
                walk.discard(&mem::replace(&mut last, Value::success()));
                match statement {
                    Stmt::Local(local) => walk.local(local),
                    Stmt::Expr(expr, Some(_)) => walk.effect_of(expr),
                    Stmt::Expr(expr, None) => last = walk.value(expr),
                    Stmt::Macro(call) if call.semi_token.is_some() => {
                        _ = walk.macro_call(&call.mac)
                    }
                    Stmt::Macro(call) => last = walk.macro_call(&call.mac),
                    Stmt::Item(_) => {}
                }
            }
            last
        })
    }

    pub(super) fn labelled_block(&mut self, block: &syn::ExprBlock) -> Value {
        let (end, Target { mut breaks, .. }) = self.with_target(&block.label, false, |walk| {
            let value = walk.block(&block.block);
            walk.leave(value)
        });
        breaks.push(end);
        self.join(breaks)
    }

    fn local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return self.bind(&local.pat, Value::default()) };
        let value = match (&local.pat, peel(&init.expr)) {
            // A socket splits into two halves, and gives up no data.
            (Pat::Tuple(_), Expr::MethodCall(call)) if call.method == "split" => Value::at(
                self.value(&call.receiver).place.map(|place| place.borrowed(Access::Unique)),
            ),
            _ => self.value(&init.expr),
        };
        if let Some((_, otherwise)) = &init.diverge {
            let matched = self.flow.clone();
            self.branch(self.flow.without_data_from(&value), |walk| walk.value(otherwise));
            self.flow = matched;
        }
        self.bind(&local.pat, value);
    }

    pub(super) fn if_else(&mut self, choice: &syn::ExprIf) -> Value {
        let (taken, otherwise) = self.scoped(|walk| {
            let otherwise = walk.condition(&choice.cond);
            (walk.branch(walk.flow.clone(), |walk| walk.block(&choice.then_branch)), otherwise)
        });
        // After `if result.is_err() { undo }`, a failure in `result` has had its undoing.
        if let Some(result) = tested_for_failure(&choice.cond).and_then(|name| self.variable(name))
        {
            result.value.spared.extend(&otherwise.open - &taken.flow.open);
        }
        let other = self.branch(otherwise, |walk| match &choice.else_branch {
            Some((_, branch)) => walk.value(branch),
            None => Value::success(),
        });
        self.join([taken, other])
    }

    pub(super) fn match_arms(&mut self, choice: &syn::ExprMatch) -> Value {
        let value = self.value(&choice.expr);
        let before = self.flow.clone();
        let arms = choice.arms.iter().map(|arm| {
            self.branch(before.clone(), |walk| {
                walk.bind_if_it_matches(&arm.pat, value.clone());
                walk.value(&arm.body)
            })
        });
        let arms: Vec<_> = arms.collect();
        self.join(arms)
    }

    /// Goes on where the condition holds, and gives the flow where it does not.
    pub(super) fn condition(&mut self, condition: &Expr) -> Flow {
        let (value, has_data) = match peel(condition) {
            Expr::Let(test) => {
                let value = self.value(&test.expr);
                let otherwise = match data_in(&test.pat) {
                    Data::Absent => self.flow.clone(),
                    Data::Ignored | Data::Bound => self.flow.without_data_from(&value),
                };
                self.bind_if_it_matches(&test.pat, value);
                return otherwise;
            }
            Expr::Unary(negated) if matches!(negated.op, UnOp::Not(_)) => {
                let holds = self.condition(&negated.expr);
                return mem::replace(&mut self.flow, holds);
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                return self.condition(&both.left).or(self.condition(&both.right));
            }
            Expr::Binary(test) if matches!(test.op, BinOp::Eq(_)) && is_zero(&test.right) => {
                (self.value(&test.left), false)
            }
            Expr::MethodCall(call) => match self.method_call(call) {
                (subject, Some(Effect::Tests { has_data })) => (subject, has_data),
                (value, _) => (value, true),
            },
            other => (self.value(other), true),
        };
        self.discard(&value);
        let without = self.flow.without_data_from(&value);
        if has_data { without } else { mem::replace(&mut self.flow, without) }
    }

    pub(super) fn for_loop(&mut self, each: &syn::ExprForLoop) -> Value {
        let step =
            Step { name: "for", code: &each.expr, local_uses_before: self.found.local_uses.len() };
        let place = match peel(&each.expr) {
            Expr::MethodCall(call) if call.method == "iter_mut" || call.method == "values_mut" => {
                self.value(&call.receiver).place.map(|place| place.borrowed(Access::Unique))
            }
            items => self.value(items).place,
        };
        let item = match place {
            Some(place) if place.cursor == Some(Cursor::Iterator) => {
                self.pass_on(&place, &step);
                None
            }
            collection => collection,
        };
        self.may_wait();
        self.repeat(&each.label, &each.body, |walk| {
            walk.bind(&each.pat, Value::at(item));
            Some(walk.flow.clone())
        })
    }

    /// `enter` starts a round, and gives the flow if the loop ends there instead.
    pub(super) fn repeat(
        &mut self,
        label: &Option<Label>,
        body: &Block,
        enter: impl FnOnce(&mut Self) -> Option<Flow>,
    ) -> Value {
        let (first_risk, first_exit, awaits) =
            (self.next_risk(), self.scope.exits.len(), self.found.awaits);
        let (mut done, local_uses) = (None, self.found.local_uses.len());
        let (end, Target { mut breaks, continues, .. }) = self.with_target(label, true, |walk| {
            walk.branch(walk.flow.clone(), |walk| {
                done = enter(walk);
                walk.block(body)
            })
        });
        breaks.extend(done.map(|flow| Ending { flow, value: Value::success() }));
        // The walk has made one round. What that leaves open is open at every point of the next.
        let next_round = continues.into_iter().fold(end.flow, Flow::or);
        let carried =
            next_round.open.iter().filter(|id| **id >= first_risk && !next_round.is_unreachable);
        let carried: Vec<RiskId> = carried.copied().collect();
        // But a round that has ended has dealt with its item, unless it has gathered it in a variable.
        let gathers =
            self.found.local_uses[local_uses..].iter().any(|id| self.scope.variables.is_mut(*id));
        let exits = self.scope.exits[first_exit..].iter_mut().filter(|_| gathers);
        for Ending { flow, value } in exits.chain(&mut breaks) {
            flow.open.extend(&carried);
            value.spared.retain(|id| !carried.contains(id));
            value.older_than = value.older_than.filter(|later| *later <= first_risk);
        }
        if gathers && self.found.awaits > awaits && self.surroundings.repeats_after_cut() {
            self.found.losses.extend(carried);
        }
        self.join(breaks)
    }

    pub(super) fn break_to(&mut self, label: &Option<Lifetime>, value: Value) {
        let ending = self.leave(value);
        self.target(label).into_iter().for_each(|target| target.breaks.push(ending.clone()));
    }

    pub(super) fn continue_at(&mut self, label: &Option<Lifetime>) {
        let flow = self.leave(Value::success()).flow;
        self.target(label).into_iter().for_each(|target| target.continues.push(flow.clone()));
    }

    fn target(&mut self, label: &Option<Lifetime>) -> Option<&mut Target> {
        let mut targets = self.scope.targets.iter_mut().rev();
        targets.find(|target| if label.is_some() { target.label == *label } else { target.is_loop })
    }

    fn with_target(
        &mut self,
        label: &Option<Label>,
        is_loop: bool,
        run: impl FnOnce(&mut Self) -> Ending,
    ) -> (Ending, Target) {
        let label = label.as_ref().map(|label| label.name.clone());
        self.scope.targets.push(Target {
            label,
            is_loop,
            breaks: Vec::new(),
            continues: Vec::new(),
        });
        (run(self), self.scope.targets.pop().expect("`run` pops only what it has pushed"))
    }

    /// Runs code that only some paths reach, from the point `start`.
    pub(super) fn branch(&mut self, start: Flow, run: impl FnOnce(&mut Self) -> Value) -> Ending {
        self.flow = start;
        self.scope.depth += 1;
        let value = self.scoped(run);
        self.scope.depth -= 1;
        self.leave(value)
    }

    pub(super) fn join(&mut self, endings: impl IntoIterator<Item = Ending>) -> Value {
        let Ending { flow, value } = Ending::any_of(endings);
        self.flow = flow;
        value
    }

    /// Ends the current path, so that no code after this point is reached by it.
    pub(super) fn leave(&mut self, value: Value) -> Ending {
        Ending { flow: mem::replace(&mut self.flow, Flow::unreachable()), value }
    }

    fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.variables.next_id();
        let result = run(self);
        self.scope.variables.forget_from(outer);
        result
    }
}

fn tested_for_failure(condition: &Expr) -> Option<&Ident> {
    match peel(condition) {
        Expr::MethodCall(test) if test.method == "is_err" => as_ident(&test.receiver),
        Expr::Let(test) if data_in(&test.pat) == Data::Absent => match peel(&test.expr) {
            Expr::Reference(reference) => as_ident(&reference.expr),
            result => as_ident(result),
        },
        _ => None,
    }
}

fn is_zero(expr: &Expr) -> bool {
    matches!(peel(expr), Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) if number.base10_digits() == "0")
}
