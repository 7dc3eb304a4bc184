//! A stand-in for a service that the shop depends on. `POST /break` and `POST /heal` switch it.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub fn answering(answer: &'static str) -> Router {
    let is_broken = Arc::new(AtomicBool::new(false));
    let switch = |to| {
        let is_broken = Arc::clone(&is_broken);
        post(async move || is_broken.store(to, Relaxed))
    };
    let switches = Router::new().route("/break", switch(true)).route("/heal", switch(false));
    let reply = async move || match is_broken.load(Relaxed) {
        true => Err(StatusCode::BAD_GATEWAY),
        false => Ok(answer),
    };
    switches.route("/", get(reply))
}
