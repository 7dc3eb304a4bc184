use super::finding::Finding;
use super::http::{examine_response, retry_after};
use reqwest::{Response, StatusCode};
use std::fmt;
use std::time::Duration;

/// Like reqwest's `error_for_status()`, but the error keeps `Retry-After`. Needs the `reqwest-013`
/// feature.
///
/// [`transient`](crate::transient) and [`unsent`](crate::unsent) judge the error as they would have
/// judged the response, also inside a `Box<dyn Error>` or an `anyhow::Error`.
///
/// ```
/// type Failure = Box<dyn std::error::Error + Send + Sync>;
///
/// #[resilience::resilient(retry_on = resilience::transient)]
/// async fn text(client: &reqwest::Client, url: &str) -> Result<String, Failure> {
///     let response = resilience::error_for_status(client.get(url).send().await?)?;
///     Ok(response.text().await?)
/// }
/// ```
///
/// # Errors
///
/// If the status is from 400 to 599.
pub fn error_for_status(response: Response) -> Result<Response, StatusError> {
    let Err(error) = response.error_for_status_ref() else { return Ok(response) };
    let (status, headers) = (response.status(), response.headers());
    let (finding, retry_after) = (examine_response(status, headers), retry_after(headers));
    Err(StatusError { error, status, retry_after, finding })
}

/// A response with a bad status. Made by [`error_for_status`], under the `reqwest-013` feature.
pub struct StatusError {
    error: reqwest::Error,
    status: StatusCode,
    retry_after: Option<Duration>,
    pub(super) finding: Finding,
}

impl StatusError {
    /// The response's status.
    #[must_use]
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// How long the server asked its caller to wait, from when the response came.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// The error that reqwest's own `error_for_status()` gives, which lacks `Retry-After`.
    #[must_use]
    pub fn into_inner(self) -> reqwest::Error {
        self.error
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(formatter)
    }
}

impl fmt::Debug for StatusError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("StatusError")
            .field("error", &self.error)
            .field("retry_after", &self.retry_after)
            .finish()
    }
}

impl std::error::Error for StatusError {}
