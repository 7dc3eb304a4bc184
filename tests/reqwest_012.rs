//! The tests of reqwest 0.13, run on 0.12 while the features for both are on.

extern crate reqwest_012 as reqwest;

#[path = "integrations/http2_client.rs"]
mod http2_client;
#[path = "support/http2_server.rs"]
mod http2_server;
#[path = "integrations/http_client.rs"]
mod http_client;
#[path = "integrations/http_server.rs"]
mod http_server;

use http_server::{Reply, Server};
use resilience::{Verdict, unsent};
use resilience_tests::millis;

#[tokio::test]
async fn its_own_error_for_status_keeps_the_hint() {
    let server = Server::start([Reply::Status(429, "retry-after: 7\r\n".into())]).await;
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let response = client.get(&server.url).send().await.unwrap();
    let error = resilience::reqwest_012::error_for_status(response).unwrap_err();
    assert_eq!(unsent(&error), Verdict::After(millis(7000)));
    assert_eq!(unsent(&anyhow::Error::new(error)), Verdict::After(millis(7000)));
}
