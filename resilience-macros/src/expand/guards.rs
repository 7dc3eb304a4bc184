//! Declares the function's own guards, and lends each guard to the steps that need it.
//!
//! ```text
//! budget = 10%            =>   static BUDGET: RetryBudget = RetryBudget::new(0.1);
//!                              step(Guards(&[&BUDGET]))
//! breaker = self.breaker  =>   step(Guards(&[&self.breaker]))
//! dependency = self.shop  =>   step(Guards(&[dependency.breaker(), dependency.budget(), ..]))
//! ```

use super::local::{Local, Using};
use crate::options::{GuardUse, Options, SUPPLIED, Source, Step, Supplied};
use crate::paths::Paths;
use crate::syntax::first_span;
use proc_macro2::{Ident, Span, TokenStream};
use quote::format_ident;

pub struct Guards<'a> {
    paths: &'a Paths,
    pub declarations: TokenStream,
    guards: Vec<Guard>,
}

struct Guard {
    ty: TokenStream,
    /// Evaluated for each step, so that nothing stays borrowed or locked during an attempt.
    reference: TokenStream,
    steps: &'static [Step],
}

impl<'a> Guards<'a> {
    pub fn new(options: &Options, paths: &'a Paths, dependency: Option<&Local<Using>>) -> Self {
        let mut all = Self { paths, declarations: TokenStream::new(), guards: Vec::new() };
        options.guards().for_each(|(key, guard)| all.add(key, guard));
        if let Some(dependency) = dependency {
            let is_written =
                |supplied: &&Supplied| options.guards().any(|(key, _)| key == supplied.option);
            for Supplied { option, type_name, steps } in
                SUPPLIED.iter().filter(|supplied| !is_written(supplied))
            {
                let [method, ty] =
                    [option, type_name].map(|name| Ident::new(name, Span::mixed_site()));
                let root = &paths.root;
                all.guards.push(Guard {
                    ty: code!(#root::#ty),
                    reference: code!(#dependency.#method()),
                    steps,
                });
            }
        }
        all
    }

    fn add(&mut self, key: &Ident, GuardUse { type_name, source, steps }: GuardUse) {
        let (Paths { root, private, .. }, span) = (self.paths, Span::mixed_site());
        let (name, type_name) = (key.to_string(), Ident::new(type_name, span));
        let (own, ty) = (
            format_ident!("__RESILIENCE_{}", name.to_uppercase(), span = span),
            code!(#root::#type_name),
        );
        let reference = match source {
            // Coerces through references, `Arc`s and lock guards. A wrong type gives the same error
            // at each use, which rustc shows once.
            Source::Shared(expr) => {
                let private = self.paths.private_at(first_span(&expr));
                code_at!(first_span(&expr)=> #private::identity::<&#ty>(&(#expr)))
            }
            Source::Own { value, settings } if settings.is_empty() => {
                self.declarations.extend(code!(static #own: #ty = #value;));
                code!(&#own)
            }
            Source::Own { value, .. } => {
                let made = format_ident!("__own_{name}", span = span);
                self.declarations.extend(code! {
                    static #own: #private::OnceLock<#ty> = #private::OnceLock::new();
                    let #made = #own.get_or_init(|| #value);
                });
                code!(#made)
            }
        };
        self.guards.push(Guard { ty, reference, steps });
    }

    fn of(&self, step: Step) -> impl Iterator<Item = &Guard> {
        self.guards.iter().filter(move |guard| guard.steps.contains(&step))
    }

    pub fn take_part_in(&self, step: Step) -> bool {
        self.of(step).next().is_some()
    }

    /// A `Guards`.
    pub fn lent_to(&self, step: Step) -> TokenStream {
        let (private, references) =
            (&self.paths.private, self.of(step).map(|guard| &guard.reference));
        if self.take_part_in(step) {
            code!(#private::Guards(&[#(#references),*]))
        } else {
            code!(#private::Guards::NONE)
        }
    }

    /// A `Guards` with every one.
    pub fn all(&self) -> TokenStream {
        let (private, references) =
            (&self.paths.private, self.guards.iter().map(|guard| &guard.reference));
        code!(#private::Guards(&[#(#references),*]))
    }

    /// The types of what an attempt holds from the guards that admit it or hear how it ended.
    pub fn tickets(&self) -> impl Iterator<Item = TokenStream> {
        let private = &self.paths.private;
        let has_ticket = |guard: &&Guard| {
            guard.steps.iter().any(|step| matches!(step, Step::Admit | Step::Record))
        };
        self.guards
            .iter()
            .filter(has_ticket)
            .map(move |Guard { ty, .. }| code!(<#ty as #private::Guard>::Ticket))
    }
}
