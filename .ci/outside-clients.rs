//! The integration crates, as a user's crate sees them.

use resilience::{Dependency, DependencyConfig, RateLimit, retry};
use resilience_redis::SharedRateLimit;
use resilience_reqwest::ResilientMiddleware;
use resilience_tower::{BoxError, ReadContextLayer, ResilientLayer};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;
use tower::{ServiceBuilder, ServiceExt};

static REQUESTS: AtomicU32 = AtomicU32::new(0);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let down = async || {
        REQUESTS.fetch_add(resilience::time_left().is_some().into(), Relaxed);
        axum::http::StatusCode::BAD_GATEWAY
    };
    let routes = axum::Router::new().fallback(down).layer(ReadContextLayer::new());
    tokio::spawn(axum::serve(listener, routes).into_future());

    let client = reqwest_middleware::ClientBuilder::new(reqwest::Client::builder().no_proxy().build()?)
        .with(ResilientMiddleware::new().send_context_to("127.0.0.1"))
        .build();
    let twice = Dependency::new("server", DependencyConfig::new().retries(1));
    let service = ServiceBuilder::new()
        .layer(ResilientLayer::new(twice, resilience::transient, |url: &String| Some(url.clone())))
        .service_fn(move |url: String| client.get(url).send());
    assert_eq!(service.oneshot(url).await?.status(), 502);
    assert_eq!(REQUESTS.load(Relaxed), 2 * 4);

    let redis = redis::Client::open(std::env::var("REDIS_URL")?)?;
    let handle = || SharedRateLimit::new(redis.clone(), "outside", RateLimit::new(1, Duration::from_secs(60)));
    for (quota, has_room) in [(handle(), true), (handle(), false)] {
        let call = retry!(retries = 0, rate = quota, queue_timeout = 0ms, async { Ok::<_, BoxError>(()) });
        assert_eq!((call.await.is_ok(), quota.status().connected), (has_room, true));
    }
    Ok(())
}
