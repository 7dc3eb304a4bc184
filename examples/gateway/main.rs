//! A gateway to two metered providers, with failover, quotas for each tenant, and a limit on open streams.

mod gateway;
#[path = "../loopback.rs"]
mod loopback;
mod mock;
mod provider;
#[cfg(test)]
mod tests;

use axum::http::StatusCode;
use gateway::{Gateway, OPEN_STREAMS, Plan};
use mock::{Mock, Mood};
use provider::Provider;
use std::sync::Arc;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The gateway and its providers, all on loopback.
struct Setup {
    gateway: Arc<Gateway>,
    mocks: [Mock; 2],
    url: String,
    http: reqwest::Client,
}

impl Setup {
    async fn start() -> Outcome<Self> {
        let (mocks, http) = (<[Mock; 2]>::default(), loopback::client()?);
        let provider = async |mock: &Mock, name| -> Outcome<_> {
            Ok(Provider::new(name, loopback::serve(mock.routes(name)).await?, http.clone()))
        };
        let gateway = Gateway::new([
            provider(&mocks[0], "first").await?,
            provider(&mocks[1], "second").await?,
        ]);
        gateway.set_plan("acme", Plan { requests: 100, tokens: 1000 });
        let url = loopback::serve(Arc::clone(&gateway).routes()).await?;
        Ok(Self { gateway, mocks, url, http })
    }

    async fn post(&self, path: &str, prompt: &str) -> reqwest::Result<reqwest::Response> {
        self.http.post(format!("{}/{path}", self.url)).body(prompt.to_owned()).send().await
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome {
    let setup = Setup::start().await?;
    for mood in [
        Mood::Well,
        Mood::Fails(StatusCode::SERVICE_UNAVAILABLE),
        Mood::Throttles,
        Mood::Hangs,
        Mood::Cuts(0),
    ] {
        setup.mocks[0].set(mood);
        println!("{mood:?}: {}", setup.post("stream/acme", "hello").await?.text().await?);
    }

    setup.mocks[0].set(Mood::Rambles);
    let mut streams = Vec::new();
    for number in 1..=OPEN_STREAMS + 1 {
        let response = setup.post("stream/acme", "go on").await?;
        println!("stream {number}: {}", response.status());
        streams.push(response);
    }

    setup.gateway.set_plan("acme", Plan { requests: 5, tokens: 1000 });
    let response = setup.post("complete/acme", "hello").await?;
    println!(
        "on a smaller plan: {}, come back in {:?} s",
        response.status(),
        response.headers()["retry-after"]
    );
    Ok(())
}
