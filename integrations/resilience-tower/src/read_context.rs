use http::Request;
use resilience::{CallContext, Scoped};
use std::task::{Context, Poll};
use tower_layer::Layer;
use tower_service::Service;

/// For an axum or tonic server: runs each handler under the deadline and the marks in its
/// request's headers.
///
/// Any caller can set those headers, so use it only behind your public edge. The context covers the
/// handler until it returns its response, and not a body that streams after that.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReadContextLayer;

impl ReadContextLayer {
    /// The layer has no settings.
    #[must_use]
    pub const fn new() -> Self {
        Self
    }
}

impl<S> Layer<S> for ReadContextLayer {
    type Service = ReadContext<S>;

    fn layer(&self, inner: S) -> Self::Service {
        ReadContext { inner }
    }
}

/// A server that runs under the context in each request's headers. Made by [`ReadContextLayer`].
#[derive(Clone, Debug)]
pub struct ReadContext<S> {
    inner: S,
}

impl<S: Service<Request<B>>, B> Service<Request<B>> for ReadContext<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = Scoped<S::Future>;

    fn poll_ready(&mut self, task: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(task)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let context = CallContext::from_headers(request.headers());
        context.scope(context.scope_blocking(|| self.inner.call(request)))
    }
}
