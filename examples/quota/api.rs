//! A metered API, such as a language model's. It has a token bucket for requests and one for tokens.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::post};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// So many a second, and so many at once.
#[derive(Clone, Copy)]
pub struct Quota {
    pub per_second: u32,
    pub burst: u32,
}

pub const REQUESTS: Quota = Quota { per_second: 80, burst: 20 };
pub const TOKENS: Quota = Quota { per_second: 20_000, burst: 10_000 };
const LATENCY: Duration = Duration::from_millis(20);

/// What a prompt of this length really uses, with its reply. A client learns it only afterwards.
pub fn tokens_used(length: u32) -> u32 {
    length + length * 7919 % 200
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub served: u32,
    pub throttled: u32,
    /// When each bucket will be full again.
    full_at: [Option<Instant>; 2],
}

pub fn routes(usage: Arc<Mutex<Usage>>) -> Router {
    Router::new().route("/complete/{length}", post(complete)).with_state(usage)
}

async fn complete(State(usage): State<Arc<Mutex<Usage>>>, Path(length): Path<u32>) -> Response {
    let used = tokens_used(length);
    if let Err(wait) = charge(&mut usage.lock().unwrap(), used) {
        let hint = [("retry-after-ms", (wait.as_millis() + 1).to_string())];
        return (StatusCode::TOO_MANY_REQUESTS, hint).into_response();
    }
    tokio::time::sleep(LATENCY).await;
    used.to_string().into_response()
}

fn charge(usage: &mut Usage, tokens: u32) -> Result<(), Duration> {
    let (now, mut full_at, mut wait) = (Instant::now(), usage.full_at, Duration::ZERO);
    for (full_at, (quota, cost)) in full_at.iter_mut().zip([(REQUESTS, 1), (TOKENS, tokens)]) {
        let time_for = |count| Duration::from_secs(1) * count / quota.per_second;
        let later = *full_at.insert(full_at.map_or(now, |at| at.max(now)) + time_for(cost));
        wait = wait.max((later - now).saturating_sub(time_for(quota.burst)));
    }
    if !wait.is_zero() {
        usage.throttled += 1;
        return Err(wait);
    }
    (usage.full_at, usage.served) = (full_at, usage.served + 1);
    Ok(())
}
