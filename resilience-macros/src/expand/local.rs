//! The variables of generated code that more than one piece uses.
//!
//! The piece that declares such a variable makes its `Local`, and passes that to the others.

use crate::syntax::hygiene::own_span;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::marker::PhantomData;

/// A variable that the user's code cannot see. `R` says what it holds.
pub struct Local<R>(PhantomData<R>);

pub trait Role {
    const NAME: &str;
}

macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident = $name:literal,)*) => {$(
        $(#[$doc])*
        pub enum $role {}

        impl Role for $role {
            const NAME: &str = $name;
        }
    )*};
}

roles! {
    /// The runtime's `Call`.
    Call = "__call",
    /// The runtime's `Using`: the call's hold on its dependency.
    Using = "__dependency",
    /// The runtime's `Attempt`.
    Attempt = "__attempt",
    /// The runtime's `TimeLimit`.
    TimeLimit = "__time_limit",
    /// The runtime's `Failed`.
    Failed = "__failed",
    /// What an attempt gave, of the function's own type.
    AttemptResult = "__result",
    /// An `Option<CutOff>`.
    CutOff = "__cut_off",
    /// An `Option<event::Circuit>`.
    CircuitChange = "__change",
    /// An `Option` of the failure that `before_retry` has yet to see.
    HeldFailure = "__held",
    /// What the predicate judged last, by value.
    LastFailure = "__last_failure",
    /// The runtime's `Cancel`, pinned.
    Cancel = "__cancel",
    /// The runtime's `Slot`, where a stream puts its items.
    Slot = "__slot",
    /// An `event::GiveUp`.
    GiveUp = "__give_up",
}

impl<R: Role> Local<R> {
    pub fn new() -> Self {
        Self(PhantomData)
    }

    /// The variable, for a use whose errors should point at `span`.
    pub fn at(&self, span: Span) -> Ident {
        Ident::new(R::NAME, own_span().located_at(span))
    }
}

impl<R: Role> ToTokens for Local<R> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        Ident::new(R::NAME, own_span()).to_tokens(tokens);
    }
}
