//! The clients that are compared.

use super::service::Failure;
use super::world::{Client, Request};
use resilience::{ConcurrencyLimit, Dependency, Verdict, resilient};

impl From<resilience::Error> for Failure {
    fn from(error: resilience::Error) -> Self {
        match error {
            resilience::Error::Limited { .. } | resilience::Error::CircuitOpen { .. } => {
                Self::Refused
            }
            _ => Self::TimedOut,
        }
    }
}

pub fn judge(failure: &Failure) -> Verdict {
    match *failure {
        Failure::Busy => Verdict::Busy,
        Failure::RetryAfter(wait) => Verdict::After(wait),
        _ => Verdict::Retry,
    }
}

impl Client for ConcurrencyLimit {
    #[resilient(retries = 3, backoff = exponential(50ms, 1s), timeout = 1s, deadline = 5s, retry_on = judge, concurrency = self)]
    async fn call(&self, request: &Request) -> Result<(), Failure> {
        request.send().await
    }
}

impl Client for Dependency {
    #[resilient(dependency = self.operation(request.order.operation), timeout = request.timeout, retry_on = judge)]
    async fn call(&self, request: &Request) -> Result<(), Failure> {
        request.send().await
    }
}

/// The retries of a default `Dependency`, with no guards.
pub struct Plain;

impl Client for Plain {
    #[resilient(retries = 3, timeout = request.timeout, retry_on = judge)]
    async fn call(&self, request: &Request) -> Result<(), Failure> {
        request.send().await
    }
}
