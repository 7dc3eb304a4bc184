//! Finds the user's body inside what `#[async_trait]` and `#[tracing::instrument]` made of it.

use crate::syntax::is_word;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Block, Expr, FnArg, Local, Pat, Signature, Stmt, Type};

pub fn is_async_trait(signature: &Signature) -> bool {
    signature.asyncness.is_none()
        && signature.generics.lifetimes().any(|parameter| parameter.lifetime.ident == "async_trait")
}

/// What `#[async_trait]` calls `self` inside the body.
pub fn async_trait_self(signature: &Signature) -> Option<Ident> {
    match signature.inputs.first() {
        Some(FnArg::Receiver(receiver)) if is_async_trait(signature) => {
            Some(Ident::new("__self", receiver.self_token.span))
        }
        _ => None,
    }
}

/// The parts of a method under `#[async_trait]`:
///
/// ```text
/// Box::pin(async move {
///     let __self = self;            // rebindings, which stay outside the loop
///     let x = x;
///     let __ret: Output = { body };
///     __ret
/// })
/// ```
pub struct AsyncTraitBody<'a> {
    pub rebindings: Vec<&'a mut Local>,
    pub output: Type,
    pub body: &'a mut Block,
}

pub fn async_trait_body(block: &mut Block) -> Option<AsyncTraitBody<'_>> {
    let Stmt::Expr(Expr::Call(pin), None) = block.stmts.last_mut()? else { return None };
    let Expr::Async(future) = pin.args.first_mut()? else { return None };
    let mut rebindings = Vec::new();
    // An `#[instrument]` above us has wrapped all of this, so its span covers the whole loop.
    for stmt in &mut instrumented(&mut future.block, Moves::Keep).stmts {
        let Stmt::Local(local) = stmt else { continue };
        let Pat::Type(typed) = &local.pat else {
            rebindings.push(local);
            continue;
        };
        let output = (*typed.ty).clone();
        let Expr::Block(body) = ungrouped(&mut local.init.as_mut()?.expr) else { return None };
        return Some(AsyncTraitBody { rebindings, output, body: &mut body.block });
    }
    None
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    Keep,
    /// In a loop, a `move` would take the arguments away from the next attempt.
    Remove,
}

/// The block that an `#[instrument]` above us has wrapped, or else `block` itself.
///
/// ```text
/// let __tracing_attr_span = ...;
/// let __tracing_instrument_future = async move { body };
/// ```
///
/// With `err` or `ret`, the body is inside a second `async move`, or in a plain `fn` a closure.
pub fn instrumented(block: &mut Block, moves: Moves) -> &mut Block {
    // Asked twice, because a borrow that is returned on one path is held on both.
    if !is_instrumented(block) {
        return block;
    }
    instrumented(wrapped(block, moves).expect("found just above"), moves)
}

pub fn is_instrumented(block: &mut Block) -> bool {
    wrapped(block, Moves::Keep).is_some()
}

fn wrapped(block: &mut Block, moves: Moves) -> Option<&mut Block> {
    let position = |name| block.stmts.iter().position(|stmt| binds(stmt, name));
    if let Some(index) = position("__tracing_instrument_future") {
        let outer = enter(operand(&mut block.stmts[index])?, moves)?;
        let has_second = outer
            .stmts
            .first_mut()
            .and_then(operand)
            .is_some_and(|first| enter(first, Moves::Keep).is_some());
        return if has_second { enter(operand(&mut outer.stmts[0])?, moves) } else { Some(outer) };
    }
    let guard = position("__tracing_attr_guard")?;
    block.stmts[guard..].iter_mut().find_map(|stmt| enter(operand(stmt)?, moves))
}

fn binds(stmt: &Stmt, name: &str) -> bool {
    matches!(stmt, Stmt::Local(local) if local.pat.to_token_stream().into_iter().any(|token| is_word(&token, name)))
}

/// The expression that a `let` binds or a `match` examines.
fn operand(stmt: &mut Stmt) -> Option<&mut Expr> {
    match stmt {
        Stmt::Local(local) => Some(&mut local.init.as_mut()?.expr),
        Stmt::Expr(Expr::Match(matched), _) => Some(&mut matched.expr),
        _ => None,
    }
}

/// The block of `async move {}`, `async move {}.await` or `(move || {})()`.
fn enter(expr: &mut Expr, moves: Moves) -> Option<&mut Block> {
    let (capture, block) = match ungrouped(expr) {
        Expr::Await(awaited) => return enter(&mut awaited.base, moves),
        Expr::Call(call) if call.args.is_empty() => return enter(&mut call.func, moves),
        Expr::Async(future) => (&mut future.capture, &mut future.block),
        Expr::Closure(closure) => match &mut *closure.body {
            Expr::Block(body) => (&mut closure.capture, &mut body.block),
            _ => return None,
        },
        _ => return None,
    };
    if moves == Moves::Remove {
        *capture = None;
    }
    Some(block)
}

fn ungrouped(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Group(group) => ungrouped(&mut group.expr),
        Expr::Paren(paren) => ungrouped(&mut paren.expr),
        other => other,
    }
}
