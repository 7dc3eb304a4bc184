use crate::judge::Judge;
use crate::redirect::Redirected;
use crate::retry_if::RetryIf;
use crate::routes::Routes;
use crate::trusted::TrustedHost;
#[cfg(not(target_arch = "wasm32"))]
use crate::watch::watching;
use http::Extensions;
use reqwest::{Request, Response, Url};
use reqwest_middleware::{Error, Middleware, Next, Result};
use resilience::{CallContext, Dependencies, DependencyConfig, IdempotencyKey, Reason, retry};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

const IDEMPOTENCY_KEY: &str = "idempotency-key";
const DEFAULT_HOSTS: usize = 1000;
/// reqwest enforces a request's own timeout. Ours comes this much later, so that the caller gets
/// reqwest's error, and still covers any middleware below this one.
const AFTER_OWN_TIMEOUT: Duration = Duration::from_millis(100);
/// The default for a request that is not repeated after a timeout. Cutting it off only loses its result.
const TIMEOUT_OF_ONLY_TRY: Duration = Duration::from_secs(600);

/// Retries and guards each request, with a [`Dependency`](resilience::Dependency) for each host.
#[derive(Clone, Debug)]
pub struct ResilientMiddleware {
    hosts: Dependencies,
    routes: Arc<Routes>,
    adds_idempotency_key: bool,
    trusted: Vec<TrustedHost>,
}

impl ResilientMiddleware {
    /// Uses the default [`DependencyConfig`] under the name `reqwest`, and remembers 1,000 hosts.
    #[must_use]
    pub fn new() -> Self {
        Self::with_dependencies(Dependencies::new(
            "reqwest",
            DependencyConfig::new(),
            DEFAULT_HOSTS,
        ))
    }

    /// Uses these, with keys such as `example.com:443`. Keep a clone to reconfigure them or to read
    /// their statuses.
    #[must_use]
    pub fn with_dependencies(hosts: Dependencies) -> Self {
        Self { hosts, routes: Arc::default(), adds_idempotency_key: false, trusted: Vec::new() }
    }

    /// Adds a random `Idempotency-Key` to each request that has none and whose method is not
    /// idempotent. Such a request is then retried like a `GET`, so **every server must honour the key**.
    #[must_use]
    pub fn add_idempotency_key(mut self, add: bool) -> Self {
        self.adds_idempotency_key = add;
        self
    }

    /// Sends the current deadline and marks to `host`, on any port, or to `host:port`.
    /// Call it once for each.
    ///
    /// reqwest follows redirects below every middleware, so the headers also go wherever such a host
    /// redirects to.
    ///
    /// # Panics
    ///
    /// If the text is anything else, such as a whole URL or a wildcard.
    #[must_use]
    #[track_caller]
    pub fn send_context_to(mut self, host: &str) -> Self {
        let Some(trusted) = TrustedHost::parse(host) else {
            panic!(
                "`send_context_to` takes a host such as \"stock\" or \"stock:8080\", not {host:?}"
            );
        };
        self.trusted.push(trusted);
        self
    }

    async fn send(
        &self,
        request: Option<Request>,
        extensions: &mut Extensions,
        next: &Next<'_>,
        judge: &mut Judge,
    ) -> Result<Response> {
        let mut request = request.expect("only a request with a copy is retried");
        if self.trusted.iter().any(|host| host.serves(request.url())) {
            let own_timeout = request.timeout().copied().unwrap_or(Duration::MAX);
            CallContext::current().deadline(own_timeout).write_headers(request.headers_mut());
        }
        let url = request.url().clone();
        judge.note_deadline();
        let next = next.clone();
        let result;
        (result, judge.is_redirected) = match judge.asks_whether_sent() {
            true => watching(request, |request| next.run(request, extensions)).await,
            false => (next.run(request, extensions).await, false),
        };
        let mut response = result?;
        Redirected::mark(&mut response, &url, judge.is_redirected);
        Ok(response)
    }
}

impl Default for ResilientMiddleware {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait::async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait::async_trait(?Send))]
impl Middleware for ResilientMiddleware {
    async fn handle(
        &self,
        request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> Result<Response> {
        let has_key = request.headers().get(IDEMPOTENCY_KEY).is_some_and(|key| !key.is_empty());
        let is_repeatable = request.method().is_idempotent() || has_key;
        let adds_key = self.adds_idempotency_key && !is_repeatable;
        let implied = if is_repeatable || adds_key { RetryIf::transient } else { RetryIf::unsent };
        let predicate = extensions.get().cloned().unwrap_or_else(implied);
        let is_copyable = request.body().is_none_or(|body| body.as_bytes().is_some());
        let is_repeated_after_timeout =
            is_copyable && predicate.repeats_after_timeout().unwrap_or(is_repeatable || adds_key);
        let mut judge = Judge::new(predicate, has_key || adds_key);
        let route = self.routes.operation(request.method(), request.url());
        let route = self.hosts.get(HostAndPort(request.url())).operation(route);
        let route = if is_repeated_after_timeout {
            route
        } else {
            route.with_default_timeout(TIMEOUT_OF_ONLY_TRY)
        };
        let timeout = request.timeout().map(|own| own.saturating_add(AFTER_OWN_TIMEOUT));
        let (mut request, mut reason) = (request, None);

        // An option wins over the dependency's setting whatever its value, so each set of options is
        // a call of its own.
        macro_rules! call {
            ($verdict:ident, $request:expr $(, $($option:tt)+)?) => {
                match timeout {
                    Some(timeout) => call!(@ $verdict, $request, timeout = timeout, $($($option)+,)?),
                    None => call!(@ $verdict, $request, $($($option)+,)?),
                }
            };
            (@ $verdict:ident, $request:expr, $($option:tt)*) => {
                retry!(
                    name = "reqwest",
                    dependency = route,
                    retry_if = |result| judge.$verdict(result),
                    into_error = Error::middleware,
                    on_give_up = |_, event| reason = Some(event.reason),
                    $($option)*
                    async { self.send($request, extensions, &next, &mut judge).await }
                )
                .await
            };
        }
        let result = if !is_copyable {
            if adds_key {
                set_key(&mut request, IdempotencyKey::random());
            }
            let mut once = Some(request);
            return call!(verdict, once.take(), retries = 0);
        } else if adds_key {
            // With the key as an option, the call still retries under `single_layer`. A retry further
            // out would make a new key.
            call!(verdict, set_key(&mut request, key).try_clone(), idempotency_key = key)
        } else {
            call!(verdict, request.try_clone())
        };
        if reason != Some(Reason::Exhausted) || !judge.has_overtaken(&result) {
            return result;
        }
        // Asking about the key uses up no retry, but a call does so only while it has one left.
        let left = judge.time_left();
        call!(
            verdict_without_retries,
            request.try_clone(),
            retries = 1,
            deadline = left,
            idempotency_key = _kept
        )
    }
}

/// `fetch` follows redirects without a trace, so any request may have been redirected.
#[cfg(target_arch = "wasm32")]
async fn watching<F: Future>(
    request: Request,
    send: impl FnOnce(Request) -> F,
) -> (F::Output, bool) {
    (send(request).await, true)
}

fn set_key(request: &mut Request, key: IdempotencyKey) -> &Request {
    let value = key.to_string().try_into().expect("a UUID is a valid header value");
    request.headers_mut().insert(IDEMPOTENCY_KEY, value);
    request
}

struct HostAndPort<'a>(&'a Url);

impl fmt::Display for HostAndPort<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.host_str().unwrap_or_default())?;
        self.0.port_or_known_default().map_or(Ok(()), |port| write!(formatter, ":{port}"))
    }
}
