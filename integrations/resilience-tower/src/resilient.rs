use crate::BoxError;
use resilience::{Dependency, Verdict, retry};
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use tower_layer::Layer;
use tower_service::Service;

/// Puts a service under a [`Dependency`].
pub struct ResilientLayer<Request, Response> {
    handling: Arc<Handling<Request, Response>>,
    operation: Option<Arc<Namer<Request>>>,
}

/// The functions are boxed, so that a service's type can be named. Closure types would also keep
/// rustc from proving that a caller's future is `Send`.
struct Handling<Request, Response> {
    dependency: Dependency,
    retry_if: Box<Predicate<Response>>,
    copy: Box<Copier<Request>>,
}

type Predicate<Response> = dyn Fn(&Result<Response, BoxError>) -> Verdict + Send + Sync;
type Namer<Request> = dyn Fn(&Request) -> String + Send + Sync;
type Copier<Request> = dyn Fn(&Request) -> Option<Request> + Send + Sync;

impl<Request, Response> ResilientLayer<Request, Response> {
    /// `retry_if` judges each `&Result<Response, BoxError>`, and returns a `bool` or a [`Verdict`].
    /// [`resilience::transient`] and [`resilience::unsent`] serve for an HTTP client.
    ///
    /// `copy` takes a `&Request`, and returns a copy to retry with. A request for which it returns
    /// `None` is sent once, under the same guards.
    pub fn new<V: Into<Verdict>>(
        dependency: Dependency,
        retry_if: impl Fn(&Result<Response, BoxError>) -> V + Send + Sync + 'static,
        copy: impl Fn(&Request) -> Option<Request> + Send + Sync + 'static,
    ) -> Self {
        let retry_if = Box::new(move |result: &_| retry_if(result).into());
        let handling = Arc::new(Handling { dependency, retry_if, copy: Box::new(copy) });
        Self { handling, operation: None }
    }

    /// Names each request's [operation](Dependency::operation), so that one which hangs or is
    /// throttled does not hold back the others. Without this, all requests count as one.
    ///
    /// Leave ids out of the name: an operation needs many requests before the guards can judge it.
    ///
    /// ```
    /// # use resilience::{Dependency, DependencyConfig};
    /// # use resilience_tower::ResilientLayer;
    /// # let stock = Dependency::new("stock", DependencyConfig::new());
    /// # type Request = http::Request<String>;
    /// let layer = ResilientLayer::new(stock, resilience::transient, |request: &Request| Some(request.clone()))
    ///     .operation(|request| request.uri().path().to_owned());
    /// # let _: ResilientLayer<Request, http::Response<String>> = layer;
    /// ```
    #[must_use]
    pub fn operation<Name: fmt::Display>(
        self,
        name: impl Fn(&Request) -> Name + Send + Sync + 'static,
    ) -> Self {
        Self { operation: Some(Arc::new(move |request| name(request).to_string())), ..self }
    }

    fn dependency_for(&self, request: &Request) -> Dependency {
        let whole = &self.handling.dependency;
        self.operation.as_ref().map_or_else(|| whole.clone(), |name| whole.operation(name(request)))
    }
}

impl<S, Request, Response> Layer<S> for ResilientLayer<Request, Response> {
    type Service = Resilient<S, Request, Response>;

    fn layer(&self, inner: S) -> Self::Service {
        Resilient { inner, layer: self.clone() }
    }
}

/// A service under a [`Dependency`]. Made by [`ResilientLayer`].
///
/// It is always ready. Each attempt waits until its own clone of the inner service is ready, within
/// its timeout. So no capacity of the inner service is reserved while a call queues or backs off.
pub struct Resilient<S, Request, Response> {
    inner: S,
    layer: ResilientLayer<Request, Response>,
}

impl<S, Request> Service<Request> for Resilient<S, Request, S::Response>
where
    S: Service<Request, Error: Into<BoxError>, Future: Send> + Clone + Send + 'static,
    Request: Send + 'static,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (mut inner, handling) = (self.inner.clone(), Arc::clone(&self.layer.handling));
        let dependency = self.layer.dependency_for(&request);
        let Some(spare) = (handling.copy)(&request) else {
            let mut request = Some(request);
            return Box::pin(retry!(
                name = "tower",
                dependency = dependency,
                retries = 0,
                retry_if = handling.retry_if,
                async move { send(&mut inner, request.take()).await }
            ));
        };
        let mut copies = Copies { next: Some(request), spare: Some(spare) };
        Box::pin(retry!(
            name = "tower",
            dependency = dependency,
            retry_if = |result| copies.allowing((handling.retry_if)(result)),
            async move { send(&mut inner, copies.take(&handling.copy)).await }
        ))
    }
}

/// `&mut`, so that `S` need not be `Sync`.
async fn send<S, Request>(inner: &mut S, request: Option<Request>) -> Result<S::Response, BoxError>
where
    S: Service<Request, Error: Into<BoxError>> + Clone,
{
    let mut service = inner.clone();
    let request = request.ok_or("the request was sent, and has no copy")?;
    poll_fn(|task| service.poll_ready(task)).await.map_err(Into::into)?;
    service.call(request).await.map_err(Into::into)
}

/// The requests for the coming attempts. The original goes first, as a copy may lack its extensions.
struct Copies<Request> {
    next: Option<Request>,
    spare: Option<Request>,
}

impl<Request> Copies<Request> {
    fn take(&mut self, copy: impl Fn(&Request) -> Option<Request>) -> Option<Request> {
        let request = self.next.take()?;
        self.next = self.spare.take().or_else(|| copy(&request));
        Some(request)
    }

    /// A copy may turn out not to be copyable itself.
    fn allowing(&self, verdict: Verdict) -> Verdict {
        let is_final = matches!(verdict, Verdict::Stop | Verdict::Unrecognized);
        if self.next.is_some() || is_final { verdict } else { Verdict::Fail }
    }
}

// By hand, since a derive would ask the same of the request and the response.
impl<Request, Response> Clone for ResilientLayer<Request, Response> {
    fn clone(&self) -> Self {
        Self { handling: Arc::clone(&self.handling), operation: self.operation.clone() }
    }
}

impl<S: Clone, Request, Response> Clone for Resilient<S, Request, Response> {
    fn clone(&self) -> Self {
        self.layer.layer(self.inner.clone())
    }
}

impl<Request, Response> fmt::Debug for ResilientLayer<Request, Response> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ResilientLayer").field(&self.handling.dependency).finish()
    }
}

impl<S: fmt::Debug, Request, Response> fmt::Debug for Resilient<S, Request, Response> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { inner, layer } = self;
        formatter.debug_struct("Resilient").field("inner", inner).field("layer", layer).finish()
    }
}
