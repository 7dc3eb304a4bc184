use crate::redirect::Redirected;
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
    /// It retries no response that came through a redirect.
    #[must_use]
    pub fn unsent() -> Self {
        Self(Kind::Unsent)
    }

    /// What this predicate says of a result, so that one of your own can build on it.
    #[must_use]
    pub fn judge(&self, result: &Result<Response>) -> Verdict {
        let is_redirected =
            result.as_ref().is_ok_and(|response| Redirected::of(response).is_some());
        match &self.0 {
            Kind::Own(predicate) => predicate(result),
            Kind::Transient => result.transient(),
            // The server may have acted on the request before it redirected.
            Kind::Unsent if is_redirected && result.unsent() != Verdict::Stop => Verdict::Fail,
            Kind::Unsent => result.unsent(),
        }
    }
}

impl fmt::Debug for RetryIf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RetryIf").finish_non_exhaustive()
    }
}
