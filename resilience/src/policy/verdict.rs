use core::time::Duration;

/// What a `retry_on` or `retry_if` predicate makes of a result.
///
/// A predicate may return `bool` instead: `true` is [`Retry`](Self::Retry) and `false` is
/// [`Stop`](Self::Stop). Every verdict but `Stop`, `Progress`, `Uncounted`, `AfterUnshared` and
/// `Unrecognized` counts against a circuit breaker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Give up: this is the service's response. Under `retry_if` it means success, unless the value
    /// is an `Err`.
    Stop,
    /// Give up, but the service is at fault: it is a failure for the hooks and the breaker.
    Fail,
    /// Wait as scheduled, then retry.
    Retry,
    /// The service asked for less: the ceiling for the wait is four times as high, but not above the
    /// backoff's `max` if it has one.
    Busy,
    /// Retry no sooner than this *hint*, which is a wait that the server has asked for.
    ///
    /// Without jitter the wait is the longer of this and the scheduled
    /// one; with jitter it is their sum. A hint above `max_retry_after` gives up.
    After(Duration),
    /// Wait exactly this long, then retry.
    Exactly(Duration),
    /// Work advanced: start the retry count and the backoff afresh, then retry. That retry is the
    /// first of the new count.
    Progress,
    /// Wait this long, then try again at no cost in retries, backoff, budget or breaker.
    ///
    /// It needs a retry left, and obeys `single_layer` and `max_retry_after`. Only a time limit ends a
    /// call that gets this verdict every time.
    Uncounted(Duration),
    /// Like [`After`](Self::After), for a hint that says nothing about other calls, such as one from
    /// the target of a redirect. It pauses nobody else, and guards take it for a proper response.
    /// Its retry costs budget.
    AfterUnshared(Duration),
    /// Give up, since nothing is known about this error. It counts neither for nor against the
    /// service, and is logged as a warning.
    Unrecognized,
}

impl Verdict {
    /// What it means for the call that got it, once the guards have heard of it.
    pub(crate) fn for_own_call(self) -> Self {
        if let Self::AfterUnshared(hint) = self { Self::After(hint) } else { self }
    }

    pub(crate) fn retries(self) -> bool {
        !matches!(self, Self::Stop | Self::Fail | Self::Unrecognized)
    }

    pub(crate) fn is_uncounted(self) -> bool {
        matches!(self, Self::Uncounted(_))
    }

    pub(crate) fn blames_service(self) -> bool {
        !matches!(self, Self::Stop | Self::Progress | Self::AfterUnshared(_))
    }
}

impl From<bool> for Verdict {
    fn from(retry: bool) -> Self {
        if retry { Self::Retry } else { Self::Stop }
    }
}
