//! A `CallContext` in HTTP headers.

use futures::{StreamExt, stream};
use http::{HeaderMap, HeaderValue};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{CallContext, retry, retry_stream, time_left};
use resilience_tests::{Outcome, any_duration, millis};

const TIMEOUT: &str = "resilience-timeout-ms";
const GRPC: (&str, &str) = ("content-type", "application/grpc+proto");

fn headers(pairs: &[(&str, &str)]) -> HeaderMap {
    pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}

#[tokio::test(start_paused = true)]
async fn the_shortest_well_formed_time_counts() {
    let read = |pairs: &[_]| CallContext::from_headers(&headers(pairs)).time_left();
    assert_eq!(read(&[(TIMEOUT, "900"), (TIMEOUT, "x"), (TIMEOUT, "300")]), Some(millis(300)));
    assert_eq!(read(&[(TIMEOUT, "900"), ("grpc-timeout", "2000u")]), Some(millis(2)));
    for (value, time) in [("1H", 3_600_000), ("2M", 120_000), ("3S", 3000), ("4m", 4), ("0n", 0)] {
        assert_eq!(read(&[("grpc-timeout", value)]), Some(millis(time)));
    }
    for value in ["", "-1", "+1", "1.5", "1s", "1e3", "999999999999999", "99999999999999999999999"]
    {
        assert_eq!(read(&[(TIMEOUT, value)]), None, "{value}");
    }
    for value in ["", "S", "5", "5s", "+5S", "123456789n", "99999999H"] {
        assert_eq!(read(&[("grpc-timeout", value)]), None, "{value}");
    }
    for (value, is_set) in [("1", true), ("0", false), ("true", false)] {
        let context = CallContext::from_headers(&headers(&[("resilience-single-layer", value)]));
        assert_eq!((context.is_single_layer(), context.is_background()), (is_set, false));
        let context = CallContext::from_headers(&headers(&[("resilience-background", value)]));
        assert_eq!((context.is_single_layer(), context.is_background()), (false, is_set));
    }
}

#[tokio::test(start_paused = true)]
async fn writing_keeps_a_shorter_time_and_adds_grpcs_header_only_for_grpc() {
    let written = |context: CallContext, pairs: &[_]| {
        let mut headers = headers(pairs);
        context.write_headers(&mut headers);
        headers
    };
    let context = CallContext::new().deadline(millis(1500));
    assert_eq!(written(CallContext::new(), &[GRPC]), headers(&[GRPC]));
    assert_eq!(written(context, &[(TIMEOUT, "9000")]), headers(&[(TIMEOUT, "1500")]));
    assert_eq!(written(context, &[(TIMEOUT, "7")]), headers(&[(TIMEOUT, "7")]));
    assert_eq!(written(context, &[GRPC])["grpc-timeout"], "1500000u");
    assert_eq!(written(context, &[GRPC, ("grpc-timeout", "1S")])["grpc-timeout"], "1000000u");
    assert_eq!(written(context.deadline(millis(0)), &[GRPC])["grpc-timeout"], "1n");
    assert_eq!(written(context.single_layer(), &[])["resilience-single-layer"], "1");
    assert_eq!(written(context.background(), &[])["resilience-background"], "1");
}

#[tokio::test(start_paused = true)]
async fn no_value_panics_or_lengthens_a_limit() {
    let random = &mut SmallRng::seed_from_u64(1);
    for _ in 0..20_000 {
        let mut headers = headers(&[GRPC]);
        for name in [TIMEOUT, "grpc-timeout"] {
            let length = random.random_range(0..24) >> random.random_range(0..3);
            let bytes: Vec<_> = (0..length)
                .map(|_| *b"0001999999999HMSmun -\xc3\xa9".choose(random).unwrap())
                .collect();
            headers.append(name, HeaderValue::from_bytes(&bytes).unwrap());
        }
        let own = CallContext::new().deadline(any_duration(random));
        let Some(limit) = own.time_left() else { continue };
        let inside =
            own.scope_blocking(|| CallContext::from_headers(&headers).scope_blocking(time_left));
        own.write_headers(&mut headers);
        let passed_on = CallContext::from_headers(&headers).time_left();
        assert!(inside.unwrap() <= limit && passed_on.unwrap() <= limit, "{headers:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn grpc_is_told_only_of_the_limits_that_cover_the_whole_response() {
    /// The two headers, in milliseconds.
    fn told() -> [Option<u128>; 2] {
        let mut written = headers(&[GRPC]);
        CallContext::current().write_headers(&mut written);
        [TIMEOUT, "grpc-timeout"].map(|name| {
            let alone = headers(&[(name, written.get(name)?.to_str().unwrap())]);
            Some(CallContext::from_headers(&alone).time_left()?.as_millis())
        })
    }
    async fn in_opening<F: Future>(work: impl Fn() -> F) -> F::Output {
        let mut items =
            retry_stream!(on_break = reopen, retries = 0, timeout = 2s, deadline = 9s, async {
                Outcome::Ok(stream::iter([Ok(work().await)]))
            });
        items.next().await.unwrap().unwrap()
    }
    let unary = || retry!(retries = 0, timeout = 1s, async { Outcome::Ok(told()) });
    let spawned = async || tokio::spawn(resilience::inherit(async { told() })).await.unwrap();
    assert_eq!(in_opening(async || told()).await, [Some(2000), None]);
    assert_eq!(in_opening(spawned).await, [Some(2000), None]);
    assert_eq!(in_opening(unary).await, Ok([Some(1000), Some(1000)]));
    let around = CallContext::new().deadline(millis(60_000));
    assert_eq!(around.scope(in_opening(async || told())).await, [Some(2000), Some(60_000)]);
    assert_eq!(around.streaming().scope(unary()).await, Ok([Some(1000), None]));
}
