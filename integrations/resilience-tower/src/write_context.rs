use http::Request;
use resilience::CallContext;
use std::task::{Context, Poll};
use tower_layer::Layer;
use tower_service::Service;

/// For an HTTP or gRPC client: writes the current deadline, and the single-layer and background marks,
/// into each request's headers.
///
/// Put it inside any layer that retries, so that each attempt tells its own time. Put it outside a
/// `Buffer`, whose worker is another task.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct WriteContextLayer;

impl WriteContextLayer {
    /// The layer has no settings.
    #[must_use]
    pub const fn new() -> Self {
        Self
    }
}

impl<S> Layer<S> for WriteContextLayer {
    type Service = WriteContext<S>;

    fn layer(&self, inner: S) -> Self::Service {
        WriteContext { inner }
    }
}

/// A client that writes the current context into each request's headers. Made by [`WriteContextLayer`].
#[derive(Clone, Debug)]
pub struct WriteContext<S> {
    inner: S,
}

impl<S: Service<Request<B>>, B> Service<Request<B>> for WriteContext<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = S::Future;

    fn poll_ready(&mut self, task: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(task)
    }

    fn call(&mut self, mut request: Request<B>) -> Self::Future {
        CallContext::current().write_headers(request.headers_mut());
        self.inner.call(request)
    }
}
