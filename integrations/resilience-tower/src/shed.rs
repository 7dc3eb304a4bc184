use crate::shed_body::ShedBody;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use resilience::{CallContext, Dependency, DependencyConfig, DependencyStatus, retry};
use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Duration;
use tower_layer::Layer;
use tower_service::Service;

/// A server that fails its health check is restarted or taken out, which makes an overload worse.
const HEALTH_PATHS: [&str; 4] = ["/health", "/healthz", "/livez", "/readyz"];
const GRPC_HEALTH: &str = "/grpc.health.v1.Health/";
/// With a wait this short, the limit holds a background request back only in an overload.
const BACKGROUND_WAIT: Duration = Duration::from_millis(50);

/// In an overload, the wait and the handler together must fit into `max_latency`.
const WAITS_PER_MAX_LATENCY: u32 = 4;

type Exception = Arc<dyn Fn(&Request<()>) -> bool + Send + Sync>;

/// For an axum or tonic server: once its clients give up on it, lets only as many handlers run as it can
/// serve in time. It refuses the excess with 503, or gRPC's `UNAVAILABLE`, and background requests first.
///
/// While every client gets its response, it does nothing. Clones share one limit. It never retries or
/// cancels a handler, and ignores a handler's status.
/// [The crate's page](crate#shedding-a-servers-overload) has the rules.
///
/// ```
/// use axum::{Router, routing::get};
/// use resilience_tower::ShedLayer;
///
/// let shed = ShedLayer::new().except(|request| request.uri().path() == "/events");
/// let app: Router = Router::new().route("/", get(async || "hello")).layer(shed);
/// ```
#[derive(Clone)]
#[doc(alias("load shedding", "LoadShed", "admission control", "backpressure"))]
pub struct ShedLayer {
    limit: Dependency,
    max_latency: Option<Duration>,
    exceptions: Arc<[Exception]>,
}

impl ShedLayer {
    /// A layer with a limit of its own.
    #[must_use]
    pub fn new() -> Self {
        let only_the_limit = DependencyConfig::new().retries(0).breaker(None).budget(None);
        Self {
            limit: Dependency::new("server", only_the_limit),
            max_latency: None,
            exceptions: Arc::new([]),
        }
    }

    /// Counts a request as late once it has run for this long, as if its client had left. Its handler
    /// still runs to the end. Once the layer acts, it refuses a request that has waited for a quarter of this.
    ///
    /// This is for a server that would rather refuse than be slow. Choose several times the usual latency.
    #[must_use]
    pub fn max_latency(self, limit: Duration) -> Self {
        Self { max_latency: Some(limit), ..self }
    }

    /// Neither counts nor limits the requests for which `is_exempt` is true, such as long polls. It
    /// sees the request without its body. Each call adds to the exceptions.
    ///
    /// `/health`, `/healthz`, `/livez`, `/readyz` and gRPC's health service are always exempt.
    #[must_use]
    pub fn except(self, is_exempt: impl Fn(&Request<()>) -> bool + Send + Sync + 'static) -> Self {
        let exceptions = self.exceptions.iter().cloned().chain([Arc::new(is_exempt) as Exception]);
        Self { exceptions: exceptions.collect(), ..self }
    }

    /// The limit, and how many requests run and wait. For a health page.
    #[must_use]
    pub fn status(&self) -> DependencyStatus {
        self.limit.status()
    }

    fn exempts(&self, head: &Request<()>) -> bool {
        let path = head.uri().path();
        HEALTH_PATHS.contains(&path)
            || path.starts_with(GRPC_HEALTH)
            || self.exceptions.iter().any(|is_exempt| is_exempt(head))
    }

    /// Runs the handler once the limit lets it, or gives `None`.
    ///
    /// The limit watches a stand-in for the handler. So a time limit can cut that off as late while
    /// the handler goes on, and the handler's own calls see none of those limits.
    async fn run<F: Future>(&self, sender: CallContext, handler: F) -> Option<F::Output> {
        let (has_started, has_ended) = (AtomicBool::new(false), AtomicBool::new(false));
        let longest_wait = self.max_latency.map(|limit| limit / WAITS_PER_MAX_LATENCY);
        let stand_in = retry!(
            name = if sender.is_background() { "background_request" } else { "request" },
            dependency = self.limit,
            timeout = self.max_latency,
            deadline = sender.time_left(),
            queue_timeout =
                if sender.is_background() { Some(BACKGROUND_WAIT) } else { longest_wait },
            async {
                has_started.store(true, Relaxed);
                poll_fn(|_| if has_ended.load(Relaxed) { Poll::Ready(()) } else { Poll::Pending })
                    .await;
                Ok::<_, resilience::Error>(())
            }
        );
        let mark = if sender.is_background() {
            CallContext::new().background()
        } else {
            CallContext::new()
        };
        let (mut stand_in, mut handler) =
            (pin!(Some(mark.scope(stand_in))), pin!(mark.scope(handler)));
        // Says whether the stand-in has ended.
        let mut watch = |task: &mut Context<'_>| {
            let is_over =
                stand_in.as_mut().as_pin_mut().is_none_or(|call| call.poll(task).is_ready());
            if is_over {
                stand_in.set(None);
            }
            is_over
        };
        poll_fn(|task| match (watch(task), has_started.load(Relaxed)) {
            (_, true) => handler.as_mut().poll(task).map(|response| {
                has_ended.store(true, Relaxed);
                watch(task);
                Some(response)
            }),
            (true, false) => Poll::Ready(None),
            (false, false) => Poll::Pending,
        })
        .await
    }
}

impl Default for ShedLayer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ShedLayer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ShedLayer").field("status", &self.status()).finish_non_exhaustive()
    }
}

impl<S> Layer<S> for ShedLayer {
    type Service = Shed<S>;

    fn layer(&self, inner: S) -> Shed<S> {
        Shed { inner, layer: Arc::new(self.clone()) }
    }
}

/// A server that sheds its overload. Made by [`ShedLayer`].
///
/// It is always ready. A request that is let in waits until its own clone of the inner service is ready.
#[derive(Clone, Debug)]
pub struct Shed<S> {
    inner: S,
    layer: Arc<ShedLayer>,
}

impl<S, RequestBody, ResponseBody> Service<Request<RequestBody>> for Shed<S>
where
    S: Service<Request<RequestBody>, Response = Response<ResponseBody>, Future: Send>,
    S: Clone + Send + 'static,
    RequestBody: Send + 'static,
{
    type Response = Response<ShedBody<ResponseBody>>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<RequestBody>) -> Self::Future {
        let (mut inner, layer) = (self.inner.clone(), Arc::clone(&self.layer));
        let (head, body) = request.into_parts();
        let head = Request::from_parts(head, ());
        let (is_exempt, grpc) = (layer.exempts(&head), grpc_content_type(&head));
        let in_headers = CallContext::from_headers(head.headers());
        let handler = async move {
            if !is_exempt {
                let_other_tasks_run().await;
            }
            poll_fn(|task| inner.poll_ready(task)).await?;
            Ok(inner.call(head.map(|()| body)).await?.map(|body| ShedBody { body: Some(body) }))
        };
        if is_exempt {
            return Box::pin(handler);
        }
        Box::pin(async move {
            let sender = in_headers.scope_blocking(CallContext::current);
            layer.run(sender, handler).await.unwrap_or_else(|| Ok(refusal(grpc)))
        })
    }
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
