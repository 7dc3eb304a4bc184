//! The optional features, each against the real library.

mod chains;
mod config;
mod harness;
mod http_client;
mod http_server;
mod observing;
