//! What someone meant by a name that we do not know.

use proc_macro2::Ident;
use syn::Error;

/// Names from other retry libraries, and what to write here.
const FROM_ELSEWHERE: &[(&[&str], &str)] = &[
    (
        &["max_attempts", "attempts", "tries", "max_tries", "stop_after_attempt"],
        "write `retries`, which does not count the first attempt: 3 attempts are `retries = 2`",
    ),
    (
        &["max_retries", "max_times", "times", "retry", "retry_count", "count"],
        "write `retries = 5`",
    ),
    (&["limit"], "write `retries = 5`, `concurrency = 20` or `rate = 100/s`"),
    (
        &["bulkhead", "semaphore", "max_concurrency", "concurrency_limit", "max_in_flight"],
        "write `concurrency = 20`",
    ),
    (&["adaptive"], "write `concurrency = adaptive`"),
    (&["rate_limit", "rate_limiter", "throttle", "quota", "qps", "rps"], "write `rate = 100/s`"),
    (
        &["burst"],
        "share a `RateLimit::new(count, period).burst(n)`, and write `rate = SHARED`; a `DependencyConfig` has `burst` too",
    ),
    (&["share_retry_after"], "set it on the `DependencyConfig` or the `RateLimit`"),
    (&["cost", "weight", "tokens"], "write `rate = SHARED.cost(n)`"),
    (&["max_wait", "acquire_timeout", "load_shed"], "write `queue_timeout = 200ms`"),
    (&["forever", "infinite", "unlimited"], "write `retries = forever`"),
    (&["delay", "wait", "sleep", "interval", "fixed", "constant"], "write `backoff = fixed(1s)`"),
    (
        &[
            "exponential",
            "strategy",
            "min_delay",
            "max_delay",
            "base_delay",
            "initial_delay",
            "initial_interval",
            "max_interval",
            "max_backoff",
            "base",
            "max",
        ],
        "write `backoff = exponential(100ms, 10s)`, with the first wait and the longest",
    ),
    (&["linear"], "write `backoff = linear(100ms, 10s)`"),
    (&["fibonacci"], "write `backoff = fibonacci(100ms, 10s)`"),
    (&["factor", "multiplier"], "write `backoff = exponential(100ms, 10s, factor = 1.5)`"),
    (&["randomization_factor", "randomize", "with_jitter"], "write `jitter`"),
    (
        &["when", "if", "condition", "predicate", "should_retry", "retry_when", "retryable", "on"],
        "write `retry_on` to judge the error, or `retry_if` to judge the whole result",
    ),
    (&["notify", "on_error", "log"], "write `on_retry = |error, event| ...`"),
    (
        &["max_elapsed_time", "max_duration", "stop_after_delay", "total_timeout"],
        "write `max_elapsed` to stop retrying, or `deadline` to cancel a running attempt too",
    ),
    (&["attempt_timeout", "per_try_timeout"], "write `timeout = 5s`"),
    (&["circuit_breaker", "circuit"], "write `breaker(failures = 5, open_for = 30s)`"),
    (&["retry_budget"], "write `budget = 10%`"),
    (&["recover", "or_else"], "write `fallback = |error, event| ...`"),
    (&["map_err"], "write `into_error` for this crate's errors, or `fallback` for the function's"),
    (
        &["cancel", "shutdown"],
        "write `stop_on = future` to end waits, or `cancel_on = future` to end attempts too",
    ),
    (&["total_delay"], "write `max_total_delay = 10s`"),
    (&["hedging", "hedged", "backup_request", "speculative"], "write `hedge = 50ms`"),
    (
        &["priority", "low_priority", "batch", "urgent"],
        "write `background` on the calls that can wait",
    ),
    (&["clone"], "write `fresh(argument)`"),
    (&["sync"], "write `blocking`"),
];

pub fn unknown_option(ident: &Ident, names: impl Iterator<Item = &'static str> + Clone) -> Error {
    let name = ident.to_string();
    let borrowed = FROM_ELSEWHERE.iter().find(|(names, _)| names.contains(&&*name));
    let advice = match (borrowed, nearest(&name, names.clone().map(|name| (name, name)))) {
        (Some((_, advice)), _) => (*advice).to_owned(),
        (None, Some(nearest)) => format!("did you mean `{nearest}`?"),
        (None, None) => format!("the options are {}", names.collect::<Vec<_>>().join(", ")),
    };
    Error::new(ident.span(), format!("unknown option `{name}`; {advice}"))
}

/// The value of the candidate whose name is a likely typo away from `written`.
pub fn nearest<N: AsRef<str>, T>(
    written: &str,
    candidates: impl Iterator<Item = (N, T)>,
) -> Option<T> {
    let written = written.to_lowercase();
    candidates
        .map(|(name, value)| (strsim::osa_distance(&written, name.as_ref()), value))
        .filter(|(distance, _)| *distance <= written.len().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, value)| value)
}
