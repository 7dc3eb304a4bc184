//! Tests against real Redis servers. Each starts its own, so `redis-server` must be installed.

mod errors;
#[path = "../support/redis_server.rs"]
mod server;
