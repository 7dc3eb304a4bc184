//! Starts the HTTP servers that the examples call.

use axum::Router;
use tokio::net::TcpListener;

/// Serves `routes` in the background, and returns their URL.
pub async fn serve(routes: Router) -> std::io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}

/// A client that goes straight to loopback, whatever proxy the environment names.
pub fn client() -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder().no_proxy().build()
}
