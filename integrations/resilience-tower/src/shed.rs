use crate::limit::Limit;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use resilience::{CallContext, DependencyStatus, retry};
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use tower_layer::Layer;
use tower_service::Service;

/// For an axum or tonic server: lets only as many handlers run as the server can serve promptly, and refuses
/// the excess with 503, or gRPC's `UNAVAILABLE`. Background requests are refused first.
///
/// It has no settings, and does nothing until the server is overloaded. Clones share one limit. It never
/// retries or cancels a handler, and ignores a handler's status.
/// [The crate's page](crate#shedding-a-servers-overload) says what it cannot see.
///
/// ```
/// use axum::{Router, routing::get};
/// use resilience_tower::ShedLayer;
///
/// let app: Router = Router::new().route("/", get(async || "hello")).layer(ShedLayer::new());
/// ```
#[derive(Clone, Debug)]
#[doc(alias("load shedding", "LoadShed", "admission control", "backpressure"))]
pub struct ShedLayer {
    limit: Arc<Limit>,
}

impl ShedLayer {
    /// A layer with a limit of its own.
    #[must_use]
    pub fn new() -> Self {
        Self { limit: Arc::new(Limit::new()) }
    }

    /// The limit, and how many requests run and wait. For a health page.
    #[must_use]
    pub fn status(&self) -> DependencyStatus {
        self.limit.dependency.status()
    }
}

impl Default for ShedLayer {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> Layer<S> for ShedLayer {
    type Service = Shed<S>;

    fn layer(&self, inner: S) -> Shed<S> {
        Shed { inner, limit: Arc::clone(&self.limit) }
    }
}

/// A server that sheds its overload. Made by [`ShedLayer`].
///
/// It is always ready. A request that is let in waits until its own clone of the inner service is ready.
#[derive(Clone, Debug)]
pub struct Shed<S> {
    inner: S,
    limit: Arc<Limit>,
}

impl<S, RequestBody, ResponseBody> Service<Request<RequestBody>> for Shed<S>
where
    S: Service<Request<RequestBody>, Response = Response<ResponseBody>, Future: Send>,
    S: Clone + Send + 'static,
    RequestBody: Send + 'static,
    ResponseBody: Default,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<RequestBody>) -> Self::Future {
        let (mut inner, limit) = (self.inner.clone(), Arc::clone(&self.limit));
        let contexts = [CallContext::from_headers(request.headers()), CallContext::current()];
        let is_background = contexts.iter().any(CallContext::is_background);
        let (grpc, mut request) = (grpc_content_type(&request), Some(request));
        // The handler's own result is inside the `Ok`, so the limit takes it for a response whatever it is.
        let limited = retry!(
            name = if is_background { "background_request" } else { "request" },
            dependency = limit.dependency,
            retries = 0,
            queue_timeout = limit.arrive(is_background),
            on_success = |event| limit.record(event.elapsed),
            async move {
                let request = request.take().expect("there is no retry");
                Ok::<_, resilience::Error>(handle(&mut inner, request).await)
            }
        );
        let context =
            if is_background { CallContext::new().background() } else { CallContext::new() };
        let limited = context.scope(limited);
        Box::pin(async move { limited.await.unwrap_or_else(|_| Ok(refusal(grpc))) })
    }
}

async fn handle<S: Service<R>, R>(inner: &mut S, request: R) -> Result<S::Response, S::Error> {
    let_other_tasks_run().await;
    poll_fn(|task| inner.poll_ready(task)).await?;
    inner.call(request).await
}

/// Behind handlers that compute, the queue is the executor's own, and each request would find nothing else
/// in flight. Going to the back of that queue makes the wait there a part of what the limit measures.
async fn let_other_tasks_run() {
    let mut has_yielded = false;
    poll_fn(|task| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        task.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

fn grpc_content_type(request: &Request<impl Sized>) -> Option<HeaderValue> {
    const GRPC: &[u8] = b"application/grpc";
    let content_type = request.headers().get(CONTENT_TYPE)?;
    let start = content_type.as_bytes().get(..GRPC.len())?;
    start.eq_ignore_ascii_case(GRPC).then(|| content_type.clone())
}

fn refusal<B: Default>(grpc_content_type: Option<HeaderValue>) -> Response<B> {
    const UNAVAILABLE: u16 = 14;
    let mut response = Response::default();
    if let Some(content_type) = grpc_content_type {
        // gRPC's "trailers-only" response. By this message, `resilience::transient` knows that it is "busy".
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, content_type);
        headers.insert("grpc-status", UNAVAILABLE.into());
        headers.insert("grpc-message", HeaderValue::from_static("server%20overloaded"));
    } else {
        *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    }
    response
}
