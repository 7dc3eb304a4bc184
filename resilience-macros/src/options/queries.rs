//! Questions about the options that were written.

use super::bindings::StateVariable;
use super::callable::Callable;
use super::resume::Resumed;
use super::row::Property;
use super::schedule::Retries;
use super::table::{Given, Options};
use super::value::{GuardUse, Number};
use crate::paths::Paths;
use crate::syntax::{is_constant_name, same_name};
use proc_macro2::{Ident, Span};

impl Options {
    pub fn paths(&self) -> Paths {
        Paths::new(self.runtime_crate.as_ref().map(|given| &given.value))
    }

    /// The name of the first written option with this property.
    pub fn first_that(&self, wanted: Property) -> Option<&Ident> {
        self.written().find(|option| option.properties.contains(&wanted)).map(|option| option.key)
    }

    pub fn any(&self, wanted: Property) -> bool {
        self.first_that(wanted).is_some()
    }

    /// The method to point at, if this option is a default that does not suit it.
    pub fn blame(&self, key: &Ident) -> Option<Span> {
        let (method, defaults) = self.blamed.as_ref()?;
        defaults.contains(&key.to_string()).then_some(*method)
    }

    pub fn guards(&self) -> impl Iterator<Item = (&Ident, GuardUse)> {
        let paths = self.paths();
        self.written().filter_map(move |option| Some((option.key, option.value.guard(&paths)?)))
    }

    pub fn is_blocking(&self) -> bool {
        self.blocking.is_some()
    }

    /// An adaptive limit refuses the calls that can make an error, whichever option lets them.
    pub fn limit_can_refuse(&self) -> bool {
        self.any(Property::Queues) && self.any(Property::MakesErrors)
    }

    /// `retry_on` or `retry_if`.
    pub fn predicate(&self) -> Option<&Callable> {
        self.retry_if.as_ref().or(self.retry_on.as_ref()).map(|given| &given.value.0)
    }

    /// Whether `retries = 0` is written as a literal, so that no loop is needed.
    pub fn never_retries(&self) -> bool {
        matches!(self.retries, Some(Given { value: Retries::Count(Number::Literal(0)), .. }))
    }

    /// The names in `keep` and `fresh`.
    pub fn named_parameters(&self) -> impl Iterator<Item = &Ident> {
        [&self.keep, &self.fresh].into_iter().flatten().flat_map(|given| &given.value.0)
    }

    pub fn is_fresh(&self, name: &Ident) -> bool {
        self.fresh.iter().flat_map(|given| &given.value.0).any(|fresh| same_name(fresh, name))
    }

    pub fn resumed(&self) -> impl Iterator<Item = &Resumed> {
        self.resume.iter().flat_map(|given| &given.value.0)
    }

    /// The variables that `resume` names, as a whole or in part.
    pub fn resumed_variables(&self) -> impl Iterator<Item = &Ident> {
        self.resumed().map(|place| &place.root).filter(|root| !is_constant_name(root))
    }

    pub fn state_variables(&self) -> impl Iterator<Item = &StateVariable> + Clone {
        self.state.iter().flat_map(|given| &given.value.0)
    }

    /// The variables that the options declare.
    pub fn variables(&self) -> impl Iterator<Item = &Ident> {
        let state = self.state_variables().map(|variable| &variable.name);
        [&self.attempt, &self.idempotency_key]
            .into_iter()
            .flatten()
            .map(|given| &given.value.0)
            .chain(state)
    }
}
