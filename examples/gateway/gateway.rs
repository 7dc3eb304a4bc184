//! The gateway's routes: `POST /complete/TENANT` and `POST /stream/TENANT`, with the prompt as the body.

use crate::provider::{Failure, Provider};
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header::RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::post};
use futures::StreamExt;
use resilience::{ConcurrencyLimit, RateLimit, failover, resilient, transient};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub const OPEN_STREAMS: usize = 2;

/// What a tenant may use in an hour.
#[derive(Clone, Copy)]
pub struct Plan {
    pub requests: u32,
    pub tokens: u32,
}

struct Tenant {
    requests: RateLimit,
    tokens: RateLimit,
}

pub struct Gateway {
    providers: [Arc<Provider>; 2],
    tenants: Mutex<HashMap<String, Arc<Tenant>>>,
    streams: ConcurrencyLimit,
}

fn hourly(count: u32) -> RateLimit {
    RateLimit::new(count, Duration::from_secs(3600)).burst(count)
}

impl Gateway {
    pub fn new(providers: [Arc<Provider>; 2]) -> Arc<Self> {
        Arc::new(Self {
            providers,
            tenants: Mutex::default(),
            streams: ConcurrencyLimit::new(OPEN_STREAMS),
        })
    }

    /// Call it at each reload. What the tenant has spent stays spent.
    pub fn set_plan(&self, name: &str, plan: Plan) {
        let new =
            || Arc::new(Tenant { requests: hourly(plan.requests), tokens: hourly(plan.tokens) });
        let mut tenants = self.tenants.lock().unwrap();
        let tenant = tenants.entry(name.to_owned()).or_insert_with(new);
        tenant.requests.reconfigure(hourly(plan.requests));
        tenant.tokens.reconfigure(hourly(plan.tokens));
    }

    pub fn routes(self: Arc<Self>) -> Router {
        Router::new()
            .route("/complete/{tenant}", post(complete))
            .route("/stream/{tenant}", post(stream))
            .with_state(self)
    }

    async fn charge(&self, name: &str, prompt: &str) -> Result<(), Response> {
        let tenant = self.tenants.lock().unwrap().get(name).cloned();
        let tenant = tenant.ok_or_else(|| StatusCode::FORBIDDEN.into_response())?;
        pay(&tenant, prompt.len().try_into().unwrap_or(u32::MAX)).await.map_err(too_many)
    }
}

/// Pays both quotas, or neither.
#[resilient(retries = 0, rate = [tenant.requests, tenant.tokens.cost(tokens)], queue_timeout = 0ms)]
async fn pay(tenant: &Tenant, tokens: u32) -> Result<(), resilience::Error> {
    Ok(())
}

async fn complete(
    State(gateway): State<Arc<Gateway>>,
    Path(tenant): Path<String>,
    prompt: String,
) -> Result<String, Response> {
    gateway.charge(&tenant, &prompt).await?;
    failover(&gateway.providers, transient, |provider| provider.complete(&prompt))
        .await
        .map_err(bad_gateway)
}

async fn stream(
    State(gateway): State<Arc<Gateway>>,
    Path(tenant): Path<String>,
    prompt: String,
) -> Result<Body, Response> {
    let permit = gateway.streams.try_acquire().map_err(too_many)?;
    gateway.charge(&tenant, &prompt).await?;
    let opening = failover(&gateway.providers, transient, |provider| {
        Arc::clone(provider).stream(prompt.clone())
    });
    // The closure owns the permit, so that lasts as long as the response.
    let pieces = opening.await.map_err(bad_gateway)?.inspect(move |_| _ = (&permit,));
    Ok(Body::from_stream(pieces))
}

fn too_many(refusal: resilience::Error) -> Response {
    let seconds =
        refusal.retry_after().map(|wait| [(RETRY_AFTER, wait.as_secs_f64().ceil().to_string())]);
    (StatusCode::TOO_MANY_REQUESTS, seconds, ()).into_response()
}

/// The error goes to the log, since it names the provider's address.
fn bad_gateway(failure: Failure) -> Response {
    eprintln!("no provider has a reply: {failure:?}");
    StatusCode::BAD_GATEWAY.into_response()
}
