//! The default timeout cuts off only a request that can be sent again.

use http::{Extensions, Method};
use reqwest::{Request, Response};
use reqwest_middleware::{ClientBuilder, Middleware, Next, Result};
use resilience::{Dependencies, DependencyConfig};
use resilience_reqwest::ResilientMiddleware;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// Stands in for the network, so that the clock can be paused.
struct RespondsAfter(Duration);

#[async_trait::async_trait]
impl Middleware for RespondsAfter {
    async fn handle(&self, _: Request, _: &mut Extensions, _: Next<'_>) -> Result<Response> {
        sleep(self.0).await;
        Ok(http::Response::new("").into())
    }
}

/// Whether the request succeeded, and after how many seconds.
async fn send(method: Method, config: DependencyConfig, seconds: u64) -> (bool, u64) {
    let hosts = Dependencies::new("hosts", config.retries(0), 9);
    let client = ClientBuilder::new(reqwest::Client::builder().no_proxy().build().unwrap())
        .with(ResilientMiddleware::with_dependencies(hosts))
        .with(RespondsAfter(Duration::from_secs(seconds)))
        .build();
    let started = Instant::now();
    let result = client.request(method, "http://shop.test/reports").send().await;
    (result.is_ok(), started.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn a_post_gets_ten_minutes_and_a_get_ten_seconds() {
    assert_eq!(send(Method::POST, DependencyConfig::new(), 90).await, (true, 90));
    assert_eq!(send(Method::POST, DependencyConfig::new(), 900).await, (false, 600));
    assert_eq!(send(Method::GET, DependencyConfig::new(), 90).await, (false, 10));
}

#[tokio::test(start_paused = true)]
async fn a_written_timeout_holds_for_a_post_even_if_it_equals_the_default() {
    let config = DependencyConfig::new().timeout(Duration::from_secs(10));
    assert_eq!(send(Method::POST, config, 90).await, (false, 10));
}
