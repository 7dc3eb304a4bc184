//! The one list of options. Whatever concerns several options is worked out from their rows.

use super::bindings::{Names, State, StateVariable, Variable};
use super::callable::{Callable, Hook, MaybeAsync};
use super::duration::{DurationValue, TimeLimit};
use super::guard;
use super::hedge::Hedge;
use super::schedule::{Backoff, Jitter, Retrier, Retries};
use super::value::{Flag, GuardUse, Key, Number, Value};
use crate::paths::Paths;
use Property::*;
use proc_macro2::Ident;
use std::collections::BTreeSet;
use syn::parse::ParseStream;
use syn::{Expr, Path};

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    /// Its code may run between the start of the call and its first attempt.
    RunsBeforeAttempt,
    /// Its code runs when an attempt has ended, and may use the arguments then.
    RunsAfterAttempt,
    /// It can fail with a `resilience::Error`.
    MakesErrors,
    /// It can keep an attempt from starting.
    Refuses,
    /// It can make an attempt wait in line.
    Queues,
    /// It bounds the time in line.
    EndsQueueing,
    /// It can drop a running attempt.
    CutsOff,
    /// It sets the context for the calls inside an attempt.
    Encloses,
    /// It may need to know how long an attempt ran.
    TimesAttempts,
    /// Its event says how long an attempt ran.
    ReportsElapsed,
    /// The call must store this type of the runtime's.
    Stores(&'static str),
    /// Someone who writes only this does not expect the default retries.
    NeedsRetries,
    /// The runtime has it only under its `std` feature.
    NeedsStd,
    /// Why it does not go with `blocking`. `{}` stands for its name.
    CannotBlock(&'static str),
    /// Likewise for `hedge`.
    CannotHedge(&'static str),
    /// Likewise for `retry_stream!`.
    CannotStream(&'static str),
}

const TIMES_CALL: Property = Stores("Stopwatch");
const SUMS_WAITS: Property = Stores("Waited");
const CANNOT_SHARE: Property = CannotHedge(
    "under `hedge`, copies run at the same time, so they cannot carry changes on with `{}`; remove \
     one of the two, or share an atomic or a `Mutex`",
);
const CANNOT_CANCEL: Property = CannotBlock(
    "`{}` cannot cancel a `blocking` attempt; use `max_elapsed` to stop retrying in time",
);
const CANNOT_AWAIT: Property =
    CannotBlock("a `blocking` call cannot await `{}`; check a flag in `retry_on` instead");

macro_rules! options {
    ($($field:ident: $type:ty = $example:literal $([$($property:expr),*])?,)*) => {
        #[derive(Default)]
        pub struct Options {
            $(pub $field: Option<Given<$type>>,)*
        }

        pub const ROWS: &[Row] = &[$(Row { example: $example, properties: &[$($($property),*)?] }),*];

        impl Options {
            pub(super) fn parse_value(&mut self, key: &Key, input: ParseStream<'_>) -> syn::Result<()> {
                match key.example {
                    $($example => set(&mut self.$field, key, input),)*
                    _ => unreachable!("every key comes from `ROWS`"),
                }
            }

            /// The options that were written, in the order of the table.
            pub fn written(&self) -> impl Iterator<Item = Written<'_>> {
                let slots = [$(self.$field.as_ref().map(|given| (&given.key, &given.value as &dyn Value))),*];
                slots.into_iter().zip(ROWS).filter_map(|(slot, row)| {
                    slot.map(|(key, value)| Written { key, value, properties: row.properties })
                })
            }
        }
    };
}

options! {
    retries: Retries = "retries = 5",
    backoff: Backoff = "backoff = exponential(100ms, 10s)" [RunsAfterAttempt],
    jitter: Jitter = "jitter = full",
    policy: Expr = "policy = self.policy" [TIMES_CALL, TimesAttempts, SUMS_WAITS],
    retrier: Retrier = "retrier = &mut self.retrier" [TIMES_CALL, TimesAttempts, SUMS_WAITS, RunsAfterAttempt],
    retry_on: MaybeAsync<1> = "retry_on = |error| ..." [RunsAfterAttempt],
    retry_if: MaybeAsync<1> = "retry_if = |result| ..." [RunsAfterAttempt],
    max_elapsed: DurationValue = "max_elapsed = 30s" [TIMES_CALL],
    max_total_delay: DurationValue = "max_total_delay = 10s" [SUMS_WAITS],
    max_retry_after: DurationValue = "max_retry_after = 60s",
    reset_after: DurationValue = "reset_after = 1min" [TimesAttempts],
    stop_on: Expr = "stop_on = shutdown.cancelled()" [RunsAfterAttempt, CANNOT_AWAIT],
    cancel_on: Expr = "cancel_on = shutdown.cancelled()" [RunsBeforeAttempt, Refuses, CutsOff, MakesErrors, NeedsRetries, CANNOT_AWAIT],
    hedge: Hedge = "hedge = 50ms" [
        NeedsRetries, NeedsStd,
        CannotBlock("a `blocking` call has one thread, so it cannot run a copy beside its attempt; remove `hedge`, or make it async"),
        CannotStream("two copies of a stream would repeat its items; remove `hedge`, or hedge the function that opens it")
    ],

    on_attempt: Hook<1> = "on_attempt = |event| ..." [RunsBeforeAttempt],
    on_success: Hook<1> = "on_success = |event| ..." [ReportsElapsed, RunsAfterAttempt],
    on_failure: Hook<2> = "on_failure = |error, event| ..." [ReportsElapsed, RunsAfterAttempt],
    on_retry: Hook<2> = "on_retry = |error, event| ..." [RunsAfterAttempt],
    on_give_up: Hook<2> = "on_give_up = |error, event| ..." [RunsAfterAttempt],
    on_circuit: Hook<1> = "on_circuit = |event| ..." [RunsBeforeAttempt, RunsAfterAttempt],
    on_item: Hook<1> = "on_item = |item| ...",
    before_retry: MaybeAsync<1> = "before_retry = async |error| { ... }" [
        CannotHedge("under `hedge`, `before_retry` would run in every copy at once; remove one of the two, or hedge an inner function")
    ],
    fallback: MaybeAsync<2> = "fallback = |error, event| ..." [
        RunsAfterAttempt, NeedsRetries,
        CannotStream("a stream yields its last error and ends, so it has no `fallback`; handle that error where you read the stream")
    ],
    name: Expr = "name = \"fetch\"",

    keep: Names = "keep(argument)" [CANNOT_SHARE],
    fresh: Names = "fresh(argument)",
    attempt: Variable = "attempt = n",
    state: State = "state(offset: u64 = 0)" [RunsBeforeAttempt, CANNOT_SHARE],
    idempotency_key: Variable = "idempotency_key = key" [NeedsStd],

    timeout: TimeLimit = "timeout = 5s" [CutsOff, MakesErrors, NeedsRetries, CANNOT_CANCEL],
    deadline: TimeLimit = "deadline = 30s" [
        Refuses, CutsOff, MakesErrors, NeedsRetries, CANNOT_CANCEL, Encloses, EndsQueueing,
        Stores("Deadline")
    ],
    single_layer: Flag = "single_layer" [Encloses, Stores("SingleLayer")],
    breaker: guard::breaker::Breaker = "breaker(failures = 5, open_for = 30s)" [Refuses, MakesErrors, NeedsRetries],
    when_open: guard::when_open::WhenOpen = "when_open = wait" [Stores("Refusals")],
    budget: guard::budget::Budget = "budget = 10%",
    concurrency: guard::concurrency::Concurrency = "concurrency = 20" [Queues, Encloses, NeedsRetries, NeedsStd],
    rate: guard::rate::Rate = "rate = 100/s" [Queues, NeedsRetries, NeedsStd],
    queue_timeout: DurationValue = "queue_timeout = 200ms" [Refuses, MakesErrors, EndsQueueing],
    dependency: guard::dependency::Dependency = "dependency = self.payments" [
        Refuses, CutsOff, MakesErrors, Encloses, Queues, EndsQueueing, TIMES_CALL, TimesAttempts,
        SUMS_WAITS, Stores("Deadline"), Stores("OnDependency"), NeedsStd
    ],
    into_error: Hook<1> = "into_error = |error| ..." [RunsAfterAttempt],

    blocking: Flag = "blocking" [NeedsStd, CannotStream("a stream is async; remove `blocking`, and write the block as `async { ... }`")],
    runtime_crate: Path = "crate = ::renamed",
}

pub struct Row {
    /// How the option is written, as error messages show it. The first word is its name.
    pub example: &'static str,
    pub(super) properties: &'static [Property],
}

impl Row {
    pub fn name(&self) -> &'static str {
        self.example.split([' ', '(']).next().unwrap_or(self.example)
    }
}

/// An option's value, with its name as written so that errors can point there.
pub struct Given<T> {
    pub key: Ident,
    pub value: T,
}

/// Any option that was written.
pub struct Written<'a> {
    pub key: &'a Ident,
    pub value: &'a dyn Value,
    pub properties: &'static [Property],
}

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

    /// The types that the call must store, each once.
    pub fn stored_types(&self) -> BTreeSet<&'static str> {
        let properties = self.written().flat_map(|option| option.properties);
        properties
            .filter_map(|property| if let Stores(name) = property { Some(*name) } else { None })
            .collect()
    }

    pub fn guards(&self) -> impl Iterator<Item = (&Ident, GuardUse)> {
        let paths = self.paths();
        self.written().filter_map(move |option| Some((option.key, option.value.guard(&paths)?)))
    }

    pub fn is_blocking(&self) -> bool {
        self.blocking.is_some()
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

fn set<T: Value>(
    slot: &mut Option<Given<T>>,
    key: &Key,
    input: ParseStream<'_>,
) -> syn::Result<()> {
    if slot.is_some() {
        bail!(key.ident, "`{}` is given twice; keep one", key.ident);
    }
    *slot = Some(Given { key: key.ident.clone(), value: T::parse(key, input)? });
    Ok(())
}
