//! A client process with an adaptive limit.

use super::service::Failure;
use super::traffic::{Client, Server};
use resilience::{ConcurrencyLimit, Verdict, resilient};

impl From<resilience::Error> for Failure {
    fn from(error: resilience::Error) -> Self {
        match error {
            resilience::Error::Limited { .. } => Self::Refused,
            _ => Self::TimedOut,
        }
    }
}

pub fn judge(failure: &Failure) -> Verdict {
    if *failure == Failure::Busy { Verdict::Busy } else { Verdict::Retry }
}

impl Client for ConcurrencyLimit {
    // Without jitter, so that a seed gives the same result on every run.
    #[resilient(retries = 3, backoff = exponential(50ms, 1s), timeout = 1s, deadline = 5s, retry_on = judge, concurrency = self)]
    async fn call(&self, server: &Server) -> Result<(), Failure> {
        server.request().await
    }

    fn concurrency_limit(&self) -> usize {
        self.limit()
    }
}
