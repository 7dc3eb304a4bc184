use crate::retry_if::RetryIf;
use crate::trusted::TrustedHost;
use http::Extensions;
use reqwest::{Request, Response, Url};
use reqwest_middleware::{Error, Middleware, Next, Result};
use resilience::{CallContext, Dependencies, DependencyConfig, IdempotencyKey, retry};

const IDEMPOTENCY_KEY: &str = "idempotency-key";
const DEFAULT_HOSTS: usize = 1000;

/// Retries and guards each request, with a [`Dependency`](resilience::Dependency) for each host.
#[derive(Clone, Debug)]
pub struct ResilientMiddleware {
    hosts: Dependencies,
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
        Self { hosts, adds_idempotency_key: false, trusted: Vec::new() }
    }

    /// Adds a random `Idempotency-Key` to each request that has none and whose method is not
    /// idempotent. Such a request is then retried like a `GET`, so **every server must honour the key**.
    #[must_use]
    pub fn add_idempotency_key(mut self, add: bool) -> Self {
        self.adds_idempotency_key = add;
        self
    }

    /// Sends the current deadline and single-layer mark to `host`, on any port, or to `host:port`.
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
    ) -> Result<Response> {
        let mut request = request.expect("only a request with a copy is retried");
        if self.trusted.iter().any(|host| host.serves(request.url())) {
            CallContext::current().write_headers(request.headers_mut());
        }
        next.clone().run(request, extensions).await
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
        let is_repeatable = request.method().is_idempotent()
            || request.headers().get(IDEMPOTENCY_KEY).is_some_and(|key| !key.is_empty());
        let adds_key = self.adds_idempotency_key && !is_repeatable;
        let implied = if is_repeatable || adds_key { RetryIf::transient } else { RetryIf::unsent };
        let predicate = extensions.get().cloned().unwrap_or_else(implied);
        let host = self.hosts.get(host_and_port(request.url()));

        macro_rules! call {
            ($request:expr $(, $option:ident = $value:tt)?) => {
                retry!(
                    name = "reqwest",
                    dependency = host,
                    retry_if = |result| predicate.judge(result),
                    into_error = Error::middleware,
                    $($option = $value,)?
                    async { self.send($request, extensions, &next).await }
                )
                .await
            };
        }
        let is_streaming = request.body().is_some_and(|body| body.as_bytes().is_none());
        if is_streaming {
            let mut once =
                Some(if adds_key { keyed(request, IdempotencyKey::random()) } else { request });
            call!(once.take(), retries = 0)
        } else if adds_key {
            // With the key as an option, the call still retries under `single_layer`. A retry further
            // out would make a new key.
            call!(request.try_clone().map(|copy| keyed(copy, key)), idempotency_key = key)
        } else {
            call!(request.try_clone())
        }
    }
}

fn keyed(mut request: Request, key: IdempotencyKey) -> Request {
    let value = key.to_string().try_into().expect("a UUID is a valid header value");
    request.headers_mut().insert(IDEMPOTENCY_KEY, value);
    request
}

fn host_and_port(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port_or_known_default().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}
