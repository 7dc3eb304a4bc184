//! The one list of options. Whatever concerns several options is worked out from their rows.
//!
//! A row's doc comment is what an editor shows for the option, and its line in the reference.

use super::bindings::{Names, State, Variable};
use super::callable::{Hook, MaybeAsync};
use super::duration::{DurationValue, TimeLimit};
use super::guard;
use super::hedge::Hedge;
use super::on_break::OnBreak;
use super::resume::Resume;
use super::row::Property::{self, *};
use super::row::Row;
use super::schedule::{Backoff, Jitter, Retrier, Retries};
use super::value::{Flag, Key, Value};
use proc_macro2::{Ident, Span};
use syn::parse::ParseStream;
use syn::{Expr, Path};

const CANNOT_SHARE: Property = CannotHedge(
    "under `hedge`, copies run at the same time, so they cannot carry changes on with `{}`; remove \
     one of the two, or share an atomic or a `Mutex`",
);
const CANNOT_CANCEL: Property = CannotBlock(
    "`{}` cannot cancel a `blocking` attempt; use `max_elapsed` to stop retrying in time",
);
const NAMES_PARAMETERS: Property =
    CannotBeDefault("`{}` names the parameters of one method; write it there");
const CANNOT_AWAIT: Property =
    CannotBlock("a `blocking` call cannot await `{}`; check a flag in `retry_on` instead");

macro_rules! options {
    ($($(#[doc = $doc:literal])+ $field:ident: $type:ty = $example:literal $([$($property:expr),*])?,)*) => {
        #[derive(Default)]
        pub struct Options {
            $(pub $field: Option<Given<$type>>,)*
            /// The name that an editor has asked to complete, with its marker.
            pub being_typed: Option<Ident>,
            /// A method's name, and the defaults of its block whose errors should point there.
            pub blamed: Option<(Span, Vec<String>)>,
            /// A setting that uses the `attempt` variable, and that use.
            pub(super) attempt_in_setting: Option<(Ident, Ident)>,
        }

        pub const ROWS: &[Row] = &[$(Row { example: $example, doc: &[$($doc),+], properties: &[$($($property),*)?] }),*];

        impl Options {
            pub(super) fn parse_value(&mut self, key: &Key, input: ParseStream<'_>) -> syn::Result<()> {
                match key.example {
                    $($example => set(&mut self.$field, key, input),)*
                    _ => unreachable!("every key comes from `ROWS`"),
                }
            }

            /// The options that were written, in the order of the table.
            pub fn written(&self) -> impl Iterator<Item = Written<'_>> {
                // A macro is built without optimization, and there a chain of iterators over every row is slow.
                let mut written = Vec::new();
                $(if let Some(Given { key, value }) = &self.$field {
                    written.push(Written { key, value, properties: &[$($($property),*)?] });
                })*
                written.into_iter()
            }
        }
    };
}

options! {
    /// How often to retry after the first attempt: any unsigned integer, or `forever`. The default
    /// is 3, which makes 4 attempts.
    retries: Retries = "retries = 5" [ReadOnce],
    /// How the waits grow: `none`, `fixed(d)`, `linear(step, max)`, `fibonacci(base, max)`,
    /// `exponential(base, max)`, `exponential(base, max, factor = 1.5)` or a [`Backoff`]. A function or
    /// a closure, `|n| ...` or `|n, error| ...`, gives the ceiling for the wait before retry `n`, from 1: a
    /// `Duration`, or an `Option` whose `None` gives up. The default is `exponential(100ms, 10s)`.
    backoff: Backoff = "backoff = exponential(100ms, 10s)" [ReadOnce, RunsAfterAttempt],
    /// Randomises the waits: `full`, `equal`, `decorrelated`, `none`, a share such as `20%` or an `f64`, a
    /// [`Jitter`] or a `bool`. The bare word `jitter` means `full`. The default is `full` with the
    /// default backoff, and `none` with one that you choose.
    jitter: Jitter = "jitter = full" [ReadOnce],
    /// A [`Policy`] to start from. The options beside it act like its builder methods.
    policy: Expr = "policy = self.policy" [ReadOnce, TimesCall, TimesAttempts],
    /// A [`Retrier`] in place of `policy`, so that several calls share one count, backoff and
    /// clock.
    retrier: Retrier = "retrier = &mut self.retrier" [TimesCall, TimesAttempts, RunsAfterAttempt],
    /// Judges each error, once. It takes `&E`, and returns a `bool` or a [`Verdict`]. A closure may
    /// be `async`. [`transient`] and [`unsent`] know the errors of common libraries. By default,
    /// every `Err` is retried.
    retry_on: MaybeAsync<1> = "retry_on = |error| ..." [CannotFail, RunsAfterAttempt],
    /// Like `retry_on`, and in place of it, but judges the whole return value, of any type. `false`
    /// or `Stop` is a success, unless the value is an `Err`.
    retry_if: MaybeAsync<1> = "retry_if = |result| ..." [CannotFail, RunsAfterAttempt],
    /// Gives up if the next attempt would start this long after the call began, or later. It never
    /// cancels an attempt.
    max_elapsed: DurationValue = "max_elapsed = 30s" [ReadOnce, TimesCall],
    /// Starts no wait that would take the sum of the waits above this.
    max_total_delay: DurationValue = "max_total_delay = 10s" [ReadOnce, TimesCall],
    /// Gives up at once if the server asks for a longer wait. The default is 60 s, or no limit with
    /// `retries = forever`.
    max_retry_after: DurationValue = "max_retry_after = 60s" [ReadOnce],
    /// Starts the backoff afresh after an attempt that ran at least this long. The retry count goes
    /// on.
    reset_after: DurationValue = "reset_after = 1min" [ReadOnce, TimesAttempts],
    /// A future that is made anew for each wait. If it finishes first, the call returns its last
    /// failure. It never ends an attempt.
    stop_on: Expr = "stop_on = shutdown.cancelled()" [RunsAfterAttempt, CANNOT_AWAIT],
    /// A future that is made once for the call. If it finishes during an attempt or a wait, the
    /// call fails with `Error::Cancelled`.
    cancel_on: Expr = "cancel_on = shutdown.cancelled()" [ReadOnce, Refuses, CutsOff, MakesErrors, NeedsRetries, CANNOT_AWAIT],
    /// Starts a copy beside an attempt that has run this long, and takes the first response.
    /// `hedge = p95` uses that percentile of the function's recent latencies.
    /// `hedge(after = 50ms, copies = 2)` starts up to two copies, that far apart.
    hedge: Hedge = "hedge = 50ms" [
        ReadOnce, NeedsRetries, NeedsLimits,
        CannotBlock("a `blocking` call has one thread, so it cannot run a copy beside its attempt; remove `hedge`, or make it async"),
        CannotStream("two copies of a stream would repeat its items; remove `hedge`, or hedge the function that opens it")
    ],

    /// Runs before each attempt, with an [`event::Attempt`].
    on_attempt: Hook<1> = "on_attempt = |event| ..." [CannotFail],
    /// Runs when the call has succeeded, with an [`event::Success`].
    on_success: Hook<1> = "on_success = |event| ..." [CannotFail, ReportsElapsed, RunsAfterAttempt],
    /// Runs after each failed attempt, with an [`event::Failure`].
    on_failure: Hook<2> = "on_failure = |error, event| ..." [CannotFail, ReportsElapsed, RunsAfterAttempt],
    /// Runs when a retry has been scheduled, with an [`event::Retry`].
    on_retry: Hook<2> = "on_retry = |error, event| ..." [CannotFail, RunsAfterAttempt],
    /// Runs when the call has failed, with an [`event::GiveUp`].
    on_give_up: Hook<2> = "on_give_up = |error, event| ..." [CannotFail, RunsAfterAttempt],
    /// Runs when this call has changed the breaker's state, with an [`event::Circuit`].
    on_circuit: Hook<1> = "on_circuit = |event| ..." [CannotFail, RunsAfterAttempt],
    /// In `retry_stream!`, sees each item before the consumer does.
    on_item: Hook<1> = "on_item = |item| ..." [CannotFail],
    /// In `retry_stream!`, what to do at a break after the first item: `reopen` or `give_up`. Without
    /// `on_item` it must be written, and with it the default is `reopen`.
    on_break: OnBreak = "on_break = give_up",
    /// Runs at the start of each attempt but the first. A `?` or a timeout in it fails that
    /// attempt.
    before_retry: MaybeAsync<1> = "before_retry = async |error| { ... }" [
        CannotHedge("under `hedge`, `before_retry` would run in every copy at once; remove one of the two, or hedge an inner function")
    ],
    /// Supplies the function's result when the call has failed. It runs after `on_give_up`, outside
    /// the deadline. It owns the error, gets an [`event::GiveUp`], and may be `async`.
    fallback: MaybeAsync<2> = "fallback = |error, event| ..." [
        RunsAfterAttempt, NeedsRetries,
        CannotStream("a stream yields its last error and ends, so it has no `fallback`; handle that error where you read the stream")
    ],
    /// A `&'static str` that names the call in events, logs and errors. The default is the
    /// function's name.
    name: Expr = "name = \"fetch\"" [CannotBeDefault("a `name` belongs to one method, and would hide which one a log is about; write it there"), ReadOnce],

    /// Gives each attempt these parameters with the changes that earlier attempts made. It takes
    /// `self` too.
    keep: Names = "keep(argument)" [NAMES_PARAMETERS, CANNOT_SHARE],
    /// Gives each attempt a clone of these parameters as they were passed. It takes `self` too.
    fresh: Names = "fresh(argument)" [NAMES_PARAMETERS],
    /// Answers the error about data that a failed attempt uses up: a retry goes on from where the failed attempt
    /// left these places, and anything inside them. For a `mut` parameter it includes `keep`.
    resume: Resume = "resume(self.pending)" [CannotBeDefault("`resume` answers a question about one method's body; write it there")],
    /// Declares a `u32` variable with the attempt's number, from 1.
    attempt: Variable = "attempt = n",
    /// Declares mutable variables that last for the whole call. The types are optional.
    state: State = "state(offset: u64 = 0)" [CANNOT_SHARE],
    /// Declares a variable with an [`IdempotencyKey`], which is the same for every attempt of one
    /// call.
    idempotency_key: Variable = "idempotency_key = key" [NeedsStd],

    /// Drops an attempt that has run this long. The predicate judges that error like any other.
    timeout: TimeLimit = "timeout = 5s" [ReadOnce, CutsOff, MakesErrors, NeedsRetries, CANNOT_CANCEL],
    /// One time limit for the whole call and the resilient calls inside it. It drops an attempt
    /// that is still running, and no retry starts after it.
    deadline: TimeLimit = "deadline = 30s" [
        ReadOnce, Refuses, CutsOff, MakesErrors, NeedsRetries, CANNOT_CANCEL, Encloses, EndsQueueing
    ],
    /// Keeps the resilient calls inside this one from retrying.
    single_layer: Flag = "single_layer" [Encloses],
    /// Marks this call and those inside it as background work. They wait behind other calls at every
    /// limit, start no `hedge`, and leave half of a budget to the others.
    background: Flag = "background" [Encloses],
    /// Refuses attempts while the service is failing. This form makes one breaker for the function.
    /// It also takes `slow = d`, and `failure_rate = 50%` with `min_attempts = 20` and
    /// `window = 10s`. `breaker = expr` names a shared [`CircuitBreaker`].
    breaker: guard::breaker::Breaker = "breaker(failures = 5, open_for = 30s)" [Refuses, MakesErrors, NeedsRetries],
    /// What to do while the breaker is open: `give_up` ends the call, `wait` sleeps until a probe is
    /// due, and `retry` goes on as after a failed attempt. Those two use up a retry. The default is
    /// `give_up`. Written beside a dependency, that also makes its default guards refuse at once.
    when_open: guard::when_open::WhenOpen = "when_open = wait",
    /// Caps the retries at this share of the function's calls. `budget = expr` names a shared
    /// [`RetryBudget`].
    budget: guard::budget::Budget = "budget = 10%",
    /// Lets only so many of the function's attempts run at once, and the others wait.
    /// `concurrency = adaptive` finds the number by itself. `concurrency = expr` names a shared
    /// [`ConcurrencyLimit`].
    concurrency: guard::concurrency::Concurrency = "concurrency = 20" [Queues, NeedsRetries, NeedsLimits],
    /// Lets only so many of the function's attempts start in a period, evenly spaced, as in
    /// `5000/min` or `1/250ms`. A `Retry-After` pauses all callers. `rate = expr` names a shared
    /// [`RateLimit`], and with `.cost(n)` each attempt takes `n` tokens. `rate = [A, B.cost(n)]` obeys
    /// several.
    rate: guard::rate::Rates = "rate = 100/s" [Queues, NeedsRetries, NeedsLimits],
    /// Refuses an attempt that has waited this long for `concurrency` or `rate`. `0ms` refuses at
    /// once. By default, it waits as long as `deadline` allows.
    queue_timeout: DurationValue = "queue_timeout = 200ms" [ReadOnce, Refuses, MakesErrors, EndsQueueing],
    /// A [`Dependency`], which supplies the policy, the time limits, a breaker, a budget and the
    /// limits. An option written beside it wins.
    dependency: guard::dependency::Dependency = "dependency = self.payments" [
        ReadOnce, Refuses, CutsOff, MakesErrors, Encloses, Queues, EndsQueueing, TimesCall, TimesAttempts, NeedsLimits
    ],
    /// Turns a [`resilience::Error`] into the function's error type, if that has no `From` for it.
    into_error: Hook<1> = "into_error = |error| ..." [CannotFail, RunsAfterAttempt],

    /// Retries a plain `fn`, and sleeps the thread between attempts. It excludes `timeout`,
    /// `deadline`, `stop_on`, `cancel_on` and `hedge`.
    blocking: Flag = "blocking" [NeedsStd, CannotStream("a stream is async; remove `blocking`, and write the block as `async { ... }`")],
    /// Where to find this crate, if it is renamed or re-exported. The default is `::resilience`.
    runtime_crate: Path = "crate = ::renamed",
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

fn set<T: Value>(
    slot: &mut Option<Given<T>>,
    key: &Key,
    input: ParseStream<'_>,
) -> syn::Result<()> {
    if slot.is_some() {
        let advice =
            if key.ident == "rate" { "for several, write `rate = [A, B]`" } else { "keep one" };
        bail!(key.ident, "`{}` is given twice; {advice}", key.ident);
    }
    *slot = Some(Given { key: key.ident.clone(), value: T::parse(key, input)? });
    Ok(())
}
