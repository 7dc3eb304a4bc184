//! The client of one provider.

use futures::{Stream, StreamExt, TryStreamExt, stream};
use resilience::{Classify, Dependency, DependencyConfig, resilient, retry_stream, transient};
use std::sync::Arc;
use std::time::Duration;

#[derive(Debug, Classify, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Guard(#[from] resilience::Error),
    #[error(transparent)]
    Network(#[from] reqwest::Error),
    #[error(transparent)]
    Status(#[from] resilience::StatusError),
}

pub struct Provider {
    http: reqwest::Client,
    url: String,
    service: Dependency,
}

impl Provider {
    pub fn new(name: &str, url: String, http: reqwest::Client) -> Arc<Self> {
        let config = DependencyConfig::new().timeout(Duration::from_secs(1));
        Arc::new(Self { http, url, service: Dependency::new(name, config) })
    }

    #[resilient(dependency = self.service, retry_on = transient)]
    pub async fn complete(&self, prompt: &str) -> Result<String, Failure> {
        Ok(self.send(prompt).await?.text().await?)
    }

    /// Waits for the first piece. Until then another provider can take over, and the caller sees no text twice.
    pub async fn stream(
        self: Arc<Self>,
        prompt: String,
    ) -> Result<impl Stream<Item = Result<axum::body::Bytes, Failure>>, Failure> {
        let mut pieces = retry_stream!(
            dependency = self.service,
            retry_on = transient,
            on_break = give_up,
            async move {
                Ok::<_, Failure>(self.send(&prompt).await?.bytes_stream().err_into::<Failure>())
            }
        );
        let first = pieces.try_next().await?;
        Ok(stream::iter(first.map(Ok)).chain(pieces))
    }

    async fn send(&self, prompt: &str) -> Result<reqwest::Response, Failure> {
        let response = self.http.post(&self.url).body(prompt.to_owned()).send().await?;
        Ok(resilience::error_for_status(response)?)
    }
}
