//! Serves the page, and the simulations that it asks for.

mod address;
mod burst;
mod dials;
mod overload;
mod simulate;
#[cfg(test)]
mod tests;

use crate::strategy::Strategy;
use address::{Address, Refusal};
use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use dials::Dial;
use serde_json::{Value, json};
use std::error::Error;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::num::NonZero;
use tokio::net::TcpListener;

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
/// The path, type and text of each file that the page loads.
const FILES: [(&str, &str, &str); 8] = [
    ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/main.js", JAVASCRIPT, include_str!("page/main.js")),
    ("/address.js", JAVASCRIPT, include_str!("page/address.js")),
    ("/controls.js", JAVASCRIPT, include_str!("page/controls.js")),
    ("/requests.js", JAVASCRIPT, include_str!("page/requests.js")),
    ("/pictures.js", JAVASCRIPT, include_str!("page/pictures.js")),
    ("/chart.js", JAVASCRIPT, include_str!("page/chart.js")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
];

/// Runs until the process is stopped.
pub fn serve(port: u16, seed: u64) -> Result<(), Box<dyn Error>> {
    // Each simulation keeps one blocking thread busy, so more threads than cores would gain nothing.
    // There are at least two, so that a long run of one scenario does not hold up the other.
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).max(2);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(threads).build()?.block_on(async {
        let listener = listen(port).await?;
        let address = listener.local_addr()?;
        writeln!(io::stdout(), "The simulator is at http://{address}/ (Ctrl-C stops it)")?;
        Ok(axum::serve(listener, router(seed)).await?)
    })
}

async fn listen(port: u16) -> Result<TcpListener, String> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => format!(
            "port {port} is in use; choose another with --port N, or any free one with --port 0"
        ),
        _ => format!("cannot listen on port {port}: {error}"),
    })
}

fn router(seed: u64) -> Router {
    let mut router = Router::new()
        .route("/", get(async || respond("text/html; charset=utf-8", page())))
        .route(
            "/burst",
            get(async |State(seed), RawQuery(query)| {
                answer(burst::answer(&Address::parse(query.as_deref()), seed).await)
            }),
        )
        .route(
            "/overload",
            get(async |State(seed), RawQuery(query)| {
                answer(overload::answer(&Address::parse(query.as_deref()), seed).await)
            }),
        );
    for (path, content_type, text) in FILES {
        router = router.route(path, get(async move || respond(content_type, text)));
    }
    router.with_state(seed)
}

/// The HTML, with every control at its default. The script applies the address.
fn page() -> String {
    let strategies = Strategy::ALL
        .map(|strategy| json!({ "key": address::key_of(strategy), "name": strategy.name() }));
    let choices = dials::CHOICES.map(|choice| {
        json!({ "name": choice.name, "label": choice.label, "default": address::key_of(choice.default) })
    });
    let context = json!({
        "strategies": strategies,
        "choices": choices,
        "burst_dials": dials::BURST.map(Dial::describe),
        "overload_dials": dials::OVERLOAD.map(Dial::describe),
        "capacity": crate::overload::CAPACITY,
        "stall_starts": crate::overload::STALL_STARTS.as_secs(),
        "final_seconds": crate::overload::FINAL_SECONDS,
    });
    minijinja::Environment::new()
        .render_named_str("index.html", include_str!("page/index.html"), context)
        .expect("the template is valid")
}

fn answer(result: Result<Value, Refusal>) -> Response {
    let (status, body) = match result {
        Ok(body) => (StatusCode::OK, body),
        Err(Refusal { dials, message }) => {
            (StatusCode::BAD_REQUEST, json!({ "dials": dials, "error": message }))
        }
    };
    (status, respond("application/json", body.to_string())).into_response()
}

fn respond(content_type: &'static str, body: impl IntoResponse) -> Response {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        // A refusal quotes the address, so no browser may take it for HTML or run a script from it.
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
        // The same address gives other figures after a rebuild, or with another seed.
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, body).into_response()
}
