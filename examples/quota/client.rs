//! The client. Its code is the same for a quota of its own and for one that processes share.

use crate::Outcome;
use crate::api::{Quota, REQUESTS, TOKENS};
use resilience::{Dependency, DependencyConfig, RateLimit, resilient};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinSet;

/// The longest reply, in tokens.
const MAX_REPLY: u32 = 200;

struct Client {
    http: reqwest::Client,
    url: String,
    api: Dependency,
    requests: RateLimit,
    tokens: RateLimit,
}

impl Client {
    #[resilient(
        dependency = self.api,
        retry_on = resilience::transient,
        rate = [self.requests, self.tokens.cost(length + MAX_REPLY)],
    )]
    async fn complete(&self, length: u32) -> Outcome {
        let response = self.http.post(format!("{}/complete/{length}", self.url)).send().await?;
        let used = resilience::error_for_status(response)?.text().await?.parse()?;
        self.tokens.settle(length + MAX_REPLY, used);
        Ok(())
    }
}

/// Starts a call for every prompt at once, and lets the limits space them out.
pub async fn run(url: String, lengths: impl Iterator<Item = u32>, redis: Option<&str>) -> Outcome {
    let client = Arc::new(Client {
        http: crate::loopback::client()?,
        url,
        api: Dependency::new("model", DependencyConfig::new()),
        requests: limit(REQUESTS, redis, "example-requests")?,
        tokens: limit(TOKENS, redis, "example-tokens")?,
    });
    let start = |length| {
        let client = Arc::clone(&client);
        async move { client.complete(length).await }
    };
    JoinSet::from_iter(lengths.map(start)).join_all().await.into_iter().collect()
}

fn limit(quota: Quota, redis: Option<&str>, key: &str) -> Outcome<RateLimit> {
    // Requests do not arrive as evenly as they leave, so a part of the server's burst is kept in reserve.
    let limit = RateLimit::new(quota.per_second, Duration::from_secs(1)).burst(quota.burst * 3 / 4);
    match redis {
        None => Ok(limit),
        #[cfg(feature = "redis")]
        Some(url) => {
            let shared =
                resilience_redis::SharedRateLimit::new(redis::Client::open(url)?, key, limit);
            Ok(shared.processes(crate::PROCESSES).to_rate_limit())
        }
        #[cfg(not(feature = "redis"))]
        Some(_) => Err(format!("sharing `{key}` through Redis needs `--features redis`").into()),
    }
}
