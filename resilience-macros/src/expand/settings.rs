//! Reads each setting once, for each step to borrow.
//!
//! ```text
//! retries = 5, timeout = limit   =>   const SETTINGS: Settings = Settings { policy: &Policy::new().retries(5), .. };
//!                                     let timeout = limit;
//!                                     step(&Settings { timeout, ..SETTINGS })
//! ```
//!
//! Literals go into the constant, so they take no room in the future.

use super::kept;
use super::local::{Call, Local, Using};
use crate::arguments::Holding;
use crate::options::{
    Backoff, Delay, DurationValue, Hedge, Jitter, Number, Options, Property, Retries, duration_code,
};
use crate::paths::Paths;
use crate::plan::Plan;
use crate::syntax::first_span;
use crate::syntax::hygiene::own_span;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::ToTokens;
use syn::Expr;

pub struct Settings {
    /// The statements that the expressions below rely on.
    pub declarations: TokenStream,
    /// A `&Settings` of what is written. The common steps of a call on a dependency add the rest themselves.
    pub written: TokenStream,
    /// The same with what a dependency supplies.
    pub borrowed: TokenStream,
    pub dependency: Option<Local<Using>>,
    /// The variable for `backoff = path`.
    pub backoff: Option<TokenStream>,
    /// Under `hedge`: a `Duration` unless the delay is a percentile, and a `u32` of copies.
    pub hedge: Option<(Option<TokenStream>, TokenStream)>,
}

impl Settings {
    pub fn new(plan: &Plan<'_>, paths: &Paths) -> Self {
        let (Plan { options, default_name, .. }, private) = (plan, &paths.private);
        let mut reader = Reader { paths, bindings: TokenStream::new(), count: 0, backoff: None };
        let mut fields = Fields::default();
        let dependency = options.dependency.as_ref().map(|given| reader.dependency(&given.value.0));
        fields.read(&mut reader, "policy", |reader| {
            reader.policy(plan, dependency.as_ref()).map(|policy| code!(&#policy))
        });
        let limits = [
            ("timeout", options.timeout.as_ref().map(|given| &given.value.0)),
            ("deadline", options.deadline.as_ref().map(|given| &given.value.0)),
            ("queue_timeout", options.queue_timeout.as_ref().map(|given| &given.value)),
        ];
        for (name, written) in limits {
            fields.read(&mut reader, name, |reader| written.map(|limit| reader.limit(limit)));
        }
        if let Some(dependency) = &dependency {
            let budget = options.budget.as_ref().map(|_| Ident::new("budget", own_span()));
            let written = fields.names.iter().chain(&budget);
            reader.bindings.extend(code!(#(#dependency.written.#written = true;)*));
        }
        fields.read(&mut reader, "name", |reader| {
            Some(match options.name.as_ref().map(|given| &given.value) {
                Some(Expr::Lit(literal)) if matches!(literal.lit, syn::Lit::Str(_)) => {
                    literal.to_token_stream()
                }
                Some(expr) => reader.bind(code!(&'static ::core::primitive::str), expr),
                None => default_name.clone(),
            })
        });
        let hedge = options.hedge.as_ref().map(|given| reader.hedge(&given.value));
        let place = code!(
            ::core::concat!(::core::module_path!(), ::core::line!(), ":", ::core::column!(), #default_name)
        );
        let flags = [
            (plan.is_method && options.name.is_none())
                .then(|| code!(method: #private::this_method!(#default_name))),
            options.any(Property::Queues).then(|| code!(operation: #place)),
            options.idempotency_key.as_ref().map(|_| code!(has_idempotency_key: true)),
            options.any(Property::ReportsElapsed).then(|| code!(reports_elapsed: true)),
            (options.any(Property::Queues) && options.any(Property::EndsQueueing))
                .then(|| code!(queue_can_refuse: true)),
            options.limit_can_refuse().then(|| code!(can_be_refused: true)),
            options.single_layer.as_ref().map(|_| code!(single_layer: true)),
            options.background.as_ref().map(|_| code!(background: true)),
            options.is_blocking().then(|| code!(is_blocking: true)),
        ];

        let Fields { constant, variable, .. } = fields;
        let (name, flags) = (code!(__RESILIENCE_SETTINGS), flags.iter().flatten());
        let (bindings, backoff, ty) = (reader.bindings, reader.backoff, code!(#private::Settings));
        let declarations = code! {
            const #name: #ty<'static> = #ty { #(#constant,)* #(#flags,)* ..#ty::DEFAULT };
            #bindings
        };
        let written = if variable.is_empty() {
            code!(&#name)
        } else {
            code!(&#ty { #(#variable,)* ..#name })
        };
        let borrowed = match &dependency {
            Some(dependency) => code!(&#dependency.supply(#written)),
            None => written.clone(),
        };
        Self { declarations, written, borrowed, dependency, backoff, hedge }
    }
}

/// The `name: value` pairs of a `Settings`.
#[derive(Default)]
struct Fields {
    names: Vec<Ident>,
    constant: Vec<TokenStream>,
    variable: Vec<TokenStream>,
}

impl Fields {
    /// A field is constant if reading it needs no variable. `None` leaves it at its default.
    fn read(
        &mut self,
        reader: &mut Reader<'_>,
        name: &str,
        read: impl FnOnce(&mut Reader<'_>) -> Option<TokenStream>,
    ) {
        let (name, bound_before) = (Ident::new(name, own_span()), reader.count);
        let Some(value) = read(reader) else { return };
        let list =
            if reader.count == bound_before { &mut self.constant } else { &mut self.variable };
        list.push(code!(#name: #value));
        self.names.push(name);
    }
}

struct Reader<'a> {
    paths: &'a Paths,
    bindings: TokenStream,
    count: usize,
    backoff: Option<TokenStream>,
}

impl Reader<'_> {
    fn bind(&mut self, ty: TokenStream, value: &dyn ToTokens) -> TokenStream {
        let variable = Ident::new(&format!("__setting{}", self.count), own_span());
        self.count += 1;
        self.bindings.extend(code!(let #variable: #ty = #value;));
        variable.into_token_stream()
    }

    fn dependency(&mut self, expr: &Expr) -> Local<Using> {
        let (local, span) = (Local::new(), first_span(expr));
        let private = self.paths.private_at(span);
        let using = code_at!(span=> #private::Using::new(&(#expr)));
        self.bindings.extend(kept::check_constant(self.paths, expr));
        self.bindings.extend(code!(let mut #local = #using;));
        // A handle that was made for this call has been dropped by now.
        if kept::temporary(expr).is_some() {
            let private = &self.paths.private;
            self.bindings.extend(code!({
                static __RESILIENCE_LOG: #private::RefusalLog = #private::RefusalLog::new();
                #local.warn_if_sole_owner(__RESILIENCE_SETTINGS.name, &__RESILIENCE_LOG);
            }));
        }
        local
    }

    /// Passes `expr` through the runtime's function of this name, which says what types it takes.
    fn converted(&mut self, expr: &dyn ToTokens, conversion: &str) -> TokenStream {
        let span = first_span(&expr);
        let (private, conversion) = (self.paths.private_at(span), Ident::new(conversion, span));
        self.bind(code!(_), &code_at!(span=> #private::#conversion(#expr)))
    }

    fn duration(&mut self, value: &DurationValue) -> TokenStream {
        let private = &self.paths.private;
        match value {
            DurationValue::Literal(duration) => duration_code(self.paths, *duration),
            DurationValue::Expr(expr) => self.bind(code!(#private::Duration), expr),
        }
    }

    fn limit(&mut self, value: &DurationValue) -> TokenStream {
        match value {
            DurationValue::Literal(_) => self.duration(value),
            DurationValue::Expr(expr) => self.converted(expr, "limit"),
        }
    }

    /// `None` if no option changes it.
    fn policy(
        &mut self,
        plan: &Plan<'_>,
        dependency: Option<&Local<Using>>,
    ) -> Option<TokenStream> {
        let (options, root) = (plan.options, &self.paths.root);
        let private = &self.paths.private;
        let mut policy = if let Some(expr) = options.policy.as_ref().map(|given| &given.value) {
            let reference = code_at!(first_span(expr)=> &(#expr));
            match plan.policy_holding {
                Holding::Copied => self.converted(&reference, "policy"),
                Holding::Borrowed => {
                    let policy = self.bind(code!(&#root::Policy), &reference);
                    code!((*#policy))
                }
                Holding::ThroughParameter => {
                    self.count += 1;
                    code!((*{ let __policy: &#root::Policy = #reference; __policy }))
                }
            }
        } else if let Some(retrier) = retrier(options) {
            self.bind(code!(_), &code!(#private::policy_of(#retrier)))
        } else if let Some(dependency) = dependency {
            // It reads a variable, so it cannot go into the constant.
            self.count += 1;
            code!((*#dependency.policy()))
        } else {
            code!(#root::Policy::new())
        };
        let calls = [
            options.retries.as_ref().map(|given| self.retries(&given.value)),
            options.backoff.as_ref().and_then(|given| self.backoff(&given.value)),
            options.jitter.as_ref().map(|given| self.jitter(&given.value)),
            options
                .max_total_delay
                .as_ref()
                .map(|given| self.limit(&given.value))
                .map(|value| code!(.max_total_delay(#value))),
            options
                .max_elapsed
                .as_ref()
                .map(|given| self.limit(&given.value))
                .map(|value| code!(.max_elapsed(#value))),
            options
                .max_retry_after
                .as_ref()
                .map(|given| self.duration(&given.value))
                .map(|value| code!(.max_retry_after(#value))),
            options
                .reset_after
                .as_ref()
                .map(|given| self.duration(&given.value))
                .map(|value| code!(.reset_after(#value))),
        ];
        let is_written = options.policy.is_some()
            || options.retrier.is_some()
            || calls.iter().any(Option::is_some);
        policy.extend(calls.into_iter().flatten());
        is_written.then_some(policy)
    }

    fn retries(&mut self, retries: &Retries) -> TokenStream {
        let Retries::Count(count) = retries else { return code!(.forever()) };
        let count = self.count(count);
        code!(.retries(#count))
    }

    fn count(&mut self, count: &Number<u32>) -> TokenStream {
        match count {
            Number::Literal(count) => count.to_token_stream(),
            Number::Expr(expr) => self.converted(expr, "count"),
        }
    }

    fn hedge(&mut self, hedge: &Hedge) -> (Option<TokenStream>, TokenStream) {
        let delay =
            if let Delay::Fixed(delay) = &hedge.after { Some(self.limit(delay)) } else { None };
        (delay, self.count(&hedge.copies))
    }

    /// A closure is no setting: it is asked at each decision.
    fn backoff(&mut self, backoff: &Backoff) -> Option<TokenStream> {
        let root = &self.paths.root;
        let value = match backoff {
            Backoff::Closure(_) => return None,
            Backoff::Path(path) => {
                let (private, variable) = (&self.paths.private, self.bind(code!(_), path));
                self.backoff = Some(variable.clone());
                return Some(code!(.__with(#private::Inspect(&#variable).backoff_if_value())));
            }
            Backoff::Expr(expr) => self.bind(code!(#root::Backoff), expr),
            Backoff::Named { kind, durations, factor } => {
                let durations: Vec<_> =
                    durations.iter().map(|duration| self.duration(duration)).collect();
                let factor = factor.iter().map(|factor| match factor {
                    Number::Literal(factor) => Literal::f64_suffixed(*factor).into_token_stream(),
                    Number::Expr(expr) => self.converted(expr, "factor"),
                });
                code!(#root::Backoff::#kind(#(#durations),*) #(.factor(#factor))*)
            }
        };
        Some(code!(.backoff(#value)))
    }

    fn jitter(&mut self, jitter: &Jitter) -> TokenStream {
        let root = &self.paths.root;
        let value = match jitter {
            Jitter::Share(share) => return code!(.jitter_share(#share)),
            Jitter::Expr(expr) => {
                let value = self.converted(expr, "jitter");
                return code!(.__with(#value));
            }
            Jitter::Named(variant) => {
                let variant = Ident::new(variant, own_span());
                code!(#root::Jitter::#variant)
            }
        };
        code!(.jitter(#value))
    }
}

/// Finds out whether the `retrier` is one that outlasts its expression, for [`with_retrier`].
pub fn check_retrier(options: &Options, call: &Local<Call>) -> Option<TokenStream> {
    let (private, retrier) = (options.paths().private, retrier(options)?);
    Some(code! {
        let __mark = #private::mark_retrier(#retrier);
        let __is_shared = #private::is_shared(#retrier, __mark, &mut #call);
    })
}

/// Writes a step that is given a `&mut Retrier`, if the option is written.
pub fn with_retrier(
    options: &Options,
    step: impl FnOnce(TokenStream) -> TokenStream,
) -> Option<TokenStream> {
    let step = step(retrier(options)?);
    Some(code!(if __is_shared { #step; }))
}

fn retrier(options: &Options) -> Option<TokenStream> {
    let place = &options.retrier.as_ref()?.value.0;
    Some(code_at!(first_span(place)=> (#place).__borrow()))
}
