use crate::Setup;
use crate::gateway::{OPEN_STREAMS, Plan};
use crate::mock::Mood;
use axum::http::StatusCode;
use std::time::Duration;

#[tokio::test]
async fn the_second_provider_takes_over_after_one_request_to_the_first() {
    let setup = Setup::start().await.unwrap();
    let failures =
        [StatusCode::INTERNAL_SERVER_ERROR, StatusCode::SERVICE_UNAVAILABLE].map(Mood::Fails);
    for mood in failures.into_iter().chain([Mood::Throttles, Mood::Hangs, Mood::Cuts(0)]) {
        for path in ["complete/acme", "stream/acme"] {
            setup.mocks[0].set(mood);
            let text = setup.post(path, "hi").await.unwrap().text().await.unwrap();
            assert_eq!(
                (&*text, setup.mocks[0].set(Mood::Well)),
                ("second: hi", 1),
                "{mood:?} {path}"
            );
            assert_eq!(setup.post(path, "hi").await.unwrap().text().await.unwrap(), "first: hi");
        }
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_after_its_first_piece_ends_and_repeats_nothing() {
    let setup = Setup::start().await.unwrap();
    setup.mocks[0].set(Mood::Cuts(1));
    let mut response = setup.post("stream/acme", "hi").await.unwrap();
    assert_eq!(response.chunk().await.unwrap().unwrap(), "first: ");
    assert!(response.chunk().await.is_err());
    assert_eq!(setup.mocks.each_ref().map(|mock| mock.set(Mood::Cuts(1))), [1, 0]);
    assert_eq!(setup.post("complete/acme", "hi").await.unwrap().status(), StatusCode::BAD_GATEWAY);
}

#[tokio::test]
async fn both_quotas_survive_a_reload_and_say_when_to_come_back() {
    let setup = Setup::start().await.unwrap();
    for (tenant, plan) in
        [("few", Plan { requests: 2, tokens: 1000 }), ("short", Plan { requests: 100, tokens: 10 })]
    {
        let mut replies = Vec::new();
        for _ in 0..3 {
            setup.gateway.set_plan(tenant, plan);
            replies.push(setup.post(&format!("complete/{tenant}"), "hello").await.unwrap());
        }
        assert_eq!(Vec::from_iter(replies.iter().map(reqwest::Response::status)), [200, 200, 429]);
        let seconds: u32 = replies[2].headers()["retry-after"].to_str().unwrap().parse().unwrap();
        assert!((1700..=1800).contains(&seconds), "{tenant}: {seconds}");
    }
    setup.gateway.set_plan("acme", Plan { requests: 0, tokens: 0 });
    assert_eq!(setup.post("complete/acme", "").await.unwrap().status(), 429);
    assert_eq!(setup.post("complete/stranger", "").await.unwrap().status(), 403);
}

#[tokio::test]
async fn only_so_many_streams_are_open_until_a_caller_leaves() {
    let setup = Setup::start().await.unwrap();
    setup.mocks[0].set(Mood::Rambles);
    let open = async || setup.post("stream/acme", "hi").await.unwrap();
    let mut streams = futures::future::join_all((0..OPEN_STREAMS).map(|_| open())).await;
    assert!(streams.iter().all(|response| response.status() == 200));
    assert_eq!(open().await.status(), 429);
    streams.pop();
    let reopening = async { while open().await.status() != 200 {} };
    tokio::time::timeout(Duration::from_secs(20), reopening).await.unwrap();
}
