use reqwest::Response;
use reqwest_middleware::{Error, Result};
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
    Known(fn(&dyn Classify) -> Verdict),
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
        Self(Kind::Known(|outcome| outcome.transient()))
    }

    /// [`resilience::unsent`], for a request that must not happen twice whatever its method.
    #[must_use]
    pub fn unsent() -> Self {
        Self(Kind::Known(|outcome| outcome.unsent()))
    }

    /// What this predicate says of a result, so that one of your own can build on it.
    #[must_use]
    pub fn judge(&self, result: &Result<Response>) -> Verdict {
        match (&self.0, result) {
            (Kind::Own(predicate), _) => predicate(result),
            (Kind::Known(judge), Ok(response)) => judge(response),
            (Kind::Known(judge), Err(Error::Reqwest(error))) => judge(error),
            (Kind::Known(judge), Err(Error::Middleware(error))) => judge(error),
        }
    }
}

impl fmt::Debug for RetryIf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RetryIf").finish_non_exhaustive()
    }
}
