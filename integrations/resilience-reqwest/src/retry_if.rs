use crate::redirect::may_have_been_redirected;
use reqwest::Response;
use reqwest_middleware::Result;
use resilience::{Classify, Verdict};
use std::fmt;
use std::sync::Arc;

type Predicate = dyn Fn(&Result<Response>) -> Verdict + Send + Sync;

/// The predicate for one request, in place of the one that its method implies. Pass it to
/// `with_extension`.
#[derive(Clone)]
pub struct RetryIf(Kind);

#[derive(Clone)]
enum Kind {
    Transient,
    Unsent,
    Own(Arc<Predicate>),
}

impl RetryIf {
    /// A predicate of your own, which returns a `bool` or a [`Verdict`].
    pub fn new<V: Into<Verdict>>(
        predicate: impl Fn(&Result<Response>) -> V + Send + Sync + 'static,
    ) -> Self {
        Self(Kind::Own(Arc::new(move |result| predicate(result).into())))
    }

    /// [`resilience::transient`], for a request that is safe to repeat whatever its method.
    #[must_use]
    pub fn transient() -> Self {
        Self(Kind::Transient)
    }

    /// [`resilience::unsent`], for a request that must not happen twice whatever its method.
    /// It retries nothing that may have come after a redirect.
    #[must_use]
    pub fn unsent() -> Self {
        Self(Kind::Unsent)
    }

    pub(crate) fn is_transient(&self) -> bool {
        matches!(self.0, Kind::Transient)
    }

    /// `None` for a predicate of the user's, which shows that only once there is a timeout to judge.
    pub(crate) fn repeats_after_timeout(&self) -> Option<bool> {
        match self.0 {
            Kind::Transient => Some(true),
            Kind::Unsent => Some(false),
            Kind::Own(_) => None,
        }
    }

    /// What this predicate says of a result, so that one of your own can build on it.
    #[must_use]
    pub fn judge(&self, result: &Result<Response>) -> Verdict {
        let is_redirected = may_have_been_redirected(result.as_ref().ok());
        match &self.0 {
            Kind::Own(predicate) => predicate(result),
            Kind::Transient => result.transient(),
            // The server may have acted on the request before it redirected.
            Kind::Unsent if is_redirected => without_retry(result.unsent()),
            Kind::Unsent => result.unsent(),
        }
    }
}

pub(crate) fn without_retry(verdict: Verdict) -> Verdict {
    if matches!(verdict, Verdict::Stop | Verdict::Unrecognized) { verdict } else { Verdict::Fail }
}

impl fmt::Debug for RetryIf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RetryIf").finish_non_exhaustive()
    }
}
