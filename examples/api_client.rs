//! An HTTP API client whose policy comes from a file: the first argument, or `api_client.toml`.

mod loopback;

use axum::http::{StatusCode, header::RETRY_AFTER};
use axum::{Router, response::IntoResponse, routing::get, routing::post};
use reqwest::Response;
use resilience::{Policy, RetryBudget, resilient};
use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

const DEFAULT_CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/api_client.toml");

struct Api {
    http: reqwest::Client,
    url: String,
    policy: Policy,
    budget: RetryBudget,
}

// These options are the defaults of each marked method. `retry_if` sees the response, and with it `Retry-After`.
#[resilient(
    policy = self.policy,
    budget = self.budget,
    retry_if = resilience::transient,
    on_retry = |reply, event| println!("{}: {}; retrying in {:.0?}", event.name, describe(reply), event.delay),
)]
impl Api {
    #[resilient]
    async fn user(&self, id: u64) -> reqwest::Result<Response> {
        self.http.get(format!("{}/users/{id}", self.url)).send().await
    }

    // A second message would reach the user twice, so this retries only what the server has not acted on.
    #[resilient(retry_if = resilience::unsent)]
    async fn greet(&self, id: u64) -> reqwest::Result<Response> {
        self.http.post(format!("{}/users/{id}/messages", self.url)).body("Hello").send().await
    }
}

fn describe(reply: &reqwest::Result<Response>) -> String {
    reply.as_ref().map_or_else(ToString::to_string, |response| response.status().to_string())
}

fn overloaded_server() -> Router {
    static REQUESTS: AtomicU32 = AtomicU32::new(0);
    let user = async || match REQUESTS.fetch_add(1, Ordering::Relaxed) {
        0 => StatusCode::BAD_GATEWAY.into_response(),
        1 => (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "1")]).into_response(),
        _ => r#"{"id": 7}"#.into_response(),
    };
    Router::new().route("/users/7", get(user)).route("/users/7/messages", post(async || ()))
}

fn load(path: &str) -> Result<Policy, Box<dyn Error>> {
    Ok(toml::from_str(&std::fs::read_to_string(path)?)?)
}

#[tokio::main(flavor = "current_thread")]
async fn run(config: &str) -> Result<String, Box<dyn Error>> {
    let policy = load(config).map_err(|error| format!("{config}: {error}"))?;
    println!("{policy:?}");
    let (http, url) = (loopback::client()?, loopback::serve(overloaded_server()).await?);
    let api = Api { http, url, policy, budget: RetryBudget::new(0.1) };
    let user = api.user(7).await?.error_for_status()?.text().await?;
    api.greet(7).await?.error_for_status()?;
    Ok(user)
}

fn main() -> ExitCode {
    match run(std::env::args().nth(1).as_deref().unwrap_or(DEFAULT_CONFIG)) {
        Ok(user) => println!("{user}"),
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

#[test]
fn it_gets_the_user() {
    assert_eq!(run(DEFAULT_CONFIG).unwrap(), r#"{"id": 7}"#);
}
