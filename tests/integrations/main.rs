//! The optional features, each against the real library.

mod chains;
mod config;
mod dependency_config;
mod derive;
mod faults;
mod harness;
mod headers;
mod hints;
mod http2_client;
#[path = "../support/http2_server.rs"]
mod http2_server;
mod http_client;
mod http_server;
mod hyper_and_tower;
#[path = "../support/log.rs"]
mod log;
mod observing;
mod status_error;
mod stream_cuts;
mod stream_limits;
mod streams;
mod unrecognized;
