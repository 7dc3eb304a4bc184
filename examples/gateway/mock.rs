//! A pretend provider. It replies with its name and the prompt, in two pieces.

use axum::body::Body;
use axum::http::{StatusCode, header::RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use axum::{Router, routing::post};
use futures::{StreamExt, stream};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, Debug, Default)]
pub enum Mood {
    #[default]
    Well,
    Fails(StatusCode),
    /// With a `Retry-After` of two minutes.
    Throttles,
    Hangs,
    /// Drops the connection after so many pieces.
    Cuts(usize),
    /// Sends one piece again and again.
    Rambles,
}

#[derive(Clone, Default)]
pub struct Mock(Arc<Mutex<(Mood, u32)>>);

impl Mock {
    /// Gives the number of requests since the last change.
    pub fn set(&self, mood: Mood) -> u32 {
        std::mem::replace(&mut *self.0.lock().unwrap(), (mood, 0)).1
    }

    pub fn routes(&self, name: &'static str) -> Router {
        let mock = self.clone();
        Router::new().route(
            "/",
            post(async move |prompt: String| {
                reply(mock.count_request(), [format!("{name}: "), prompt]).await
            }),
        )
    }

    fn count_request(&self) -> Mood {
        let (mood, requests) = &mut *self.0.lock().unwrap();
        *requests += 1;
        *mood
    }
}

async fn reply(mood: Mood, pieces: [String; 2]) -> Response {
    let pieces = stream::iter(pieces).map(io::Result::Ok);
    let pieces = match mood {
        Mood::Fails(status) => return status.into_response(),
        Mood::Throttles => {
            return (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "120")]).into_response();
        }
        Mood::Hangs => std::future::pending().await,
        Mood::Well => pieces.boxed(),
        Mood::Cuts(count) => {
            pieces.take(count).chain(stream::iter([Err(io::Error::other("cut"))])).boxed()
        }
        Mood::Rambles => stream::repeat_with(|| Ok("more ".to_owned())).boxed(),
    };
    let slowly = pieces.then(async |piece| {
        tokio::time::sleep(Duration::from_millis(30)).await;
        piece
    });
    Body::from_stream(slowly).into_response()
}
