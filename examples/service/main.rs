//! A shop with two dependencies, whose settings come from a file: the first argument, or
//! `dependencies.toml`. It serves `/offer`, a health page at `/status`, and `/metrics`.

#[path = "../loopback.rs"]
mod loopback;
mod settings;
#[cfg(test)]
mod tests;
mod upstream;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Json, Router, routing::get};
use metrics_exporter_prometheus::PrometheusBuilder;
use resilience::{Dependency, DependencyStatus, resilient};
use settings::Settings;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

const DEFAULT_CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/service/dependencies.toml");
const RELOAD_EVERY: Duration = Duration::from_millis(250);

type Failure = Box<dyn std::error::Error + Send + Sync>;

struct Shop {
    http: reqwest::Client,
    settings: Settings,
    stock_url: String,
    prices_url: String,
}

impl Shop {
    #[resilient(dependency = service, retry_on = resilience::transient)]
    async fn ask(&self, service: &Dependency, url: &str) -> Result<String, Failure> {
        Ok(self.http.get(url).send().await?.error_for_status()?.text().await?)
    }
}

async fn offer(State(shop): State<Arc<Shop>>) -> Result<String, (StatusCode, String)> {
    let stock = shop.ask(&shop.settings.stock, &shop.stock_url);
    let price = shop.ask(&shop.settings.prices, &shop.prices_url);
    match tokio::try_join!(stock, price) {
        Ok((stock, price)) => Ok(format!("{stock} in stock at {price}\n")),
        Err(error) => Err((StatusCode::SERVICE_UNAVAILABLE, format!("{error}\n"))),
    }
}

#[derive(serde::Serialize)]
struct Health {
    stock: DependencyStatus,
    prices: DependencyStatus,
    config_problem: Option<String>,
}

async fn status(State(shop): State<Arc<Shop>>) -> Json<Health> {
    let Settings { stock, prices, .. } = &shop.settings;
    let config_problem = shop.settings.problem();
    Json(Health { stock: stock.status(), prices: prices.status(), config_problem })
}

/// Starts the shop and what it depends on. Returns the URLs of the shop and of the stock service.
async fn start(config: PathBuf) -> Result<(String, String), Failure> {
    let metrics = PrometheusBuilder::new().install_recorder()?;
    let shop = Arc::new(Shop {
        http: loopback::client()?,
        settings: Settings::load(config)?,
        stock_url: loopback::serve(upstream::answering("7")).await?,
        prices_url: loopback::serve(upstream::answering("4.50")).await?,
    });
    let (background, upkeep) = (Arc::clone(&shop), metrics.clone());
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(RELOAD_EVERY).await;
            background.settings.reload();
            upkeep.run_upkeep();
        }
    });
    let routes = Router::new()
        .route("/offer", get(offer))
        .route("/status", get(status))
        .route("/metrics", get(async move || metrics.render()))
        .with_state(Arc::clone(&shop));
    Ok((loopback::serve(routes).await?, shop.stock_url.clone()))
}

async fn run(config: PathBuf) -> Result<(), Failure> {
    let (shop, stock) = start(config.clone()).await?;
    println!("Get {shop}/offer, {shop}/status or {shop}/metrics.");
    println!("Post to {stock}/break or {stock}/heal, or edit {}.", config.display());
    Ok(tokio::signal::ctrl_c().await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let config = std::env::args_os().nth(1).unwrap_or(DEFAULT_CONFIG.into());
    if let Err(error) = run(config.into()).await {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
