//! One program, so that it links once and its tests wait side by side.

mod once;
mod redirects;
mod retries;
mod routes;
mod slow;
