//! What a stream holds while it is open, and what follows a break.

use futures::{StreamExt, future::join_all, stream};
use resilience::{
    CircuitBreaker, ConcurrencyLimit, Dependency, DependencyConfig, Reason, retry, retry_stream,
};
use resilience_tests::{Fault, Outcome, Service, millis};

fn slowly(items: Vec<Outcome<u8>>) -> impl futures::Stream<Item = Outcome<u8>> {
    stream::iter(items).then(async |item| {
        tokio::time::sleep(millis(100)).await;
        item
    })
}

#[tokio::test(start_paused = true)]
async fn a_written_limit_is_held_until_the_connection_ends_or_is_dropped() {
    let (slots, api) =
        (ConcurrencyLimit::new(2), Dependency::new("api", DependencyConfig::new().concurrency(1)));
    let service = Service::default();
    let open = || {
        retry_stream!(dependency = api, concurrency = slots, on_break = give_up, async {
            service.up_after(0).map(|()| slowly(vec![Ok(1), Ok(2), Ok(3)]))
        })
    };
    let other_call = async {
        tokio::time::sleep(millis(50)).await;
        retry!(dependency = api, queue_timeout = 0ms, async { Outcome::Ok(()) }).await
    };
    let (_, other_call) =
        futures::join!(join_all([9, 1, 9, 9].map(|items| open().take(items).count())), other_call);
    assert_eq!(
        (service.arrivals(), other_call, slots.in_flight()),
        (vec![0, 0, 100, 300], Ok(()), 0)
    );
}

#[tokio::test(start_paused = true)]
async fn give_up_retries_until_the_first_item_and_never_after() {
    let (service, mut reason) = (Service::default(), None);
    let items = retry_stream!(
        retries = 5,
        on_break = give_up,
        on_give_up = |_, event| reason = Some(event.reason),
        async {
            let broken = [Ok(7), Err(Fault::Rejected)];
            service
                .up_after(1)
                .map(|()| slowly(broken[usize::from(service.requests() == 2)..].to_vec()))
        }
    );
    assert_eq!(items.collect::<Vec<_>>().await, [Ok(7), Err(Fault::Rejected)]);
    assert_eq!((service.requests(), reason), (3, Some(Reason::BrokeOff)));
}

#[tokio::test(start_paused = true)]
async fn replies_that_break_open_a_breaker_and_a_whole_one_counts_for_it() {
    let breaker = CircuitBreaker::new(3, millis(60_000));
    let mut endings = Vec::new();
    for is_whole in [false, false, true, false, false, false, true] {
        let items = retry_stream!(retries = 0, breaker = breaker, on_break = give_up, async {
            Ok(slowly(vec![Ok(1), if is_whole { Ok(2) } else { Err(Fault::Rejected) }]))
        });
        endings.extend(items.collect::<Vec<_>>().await.pop());
    }
    assert_eq!(endings[5..], [Err(Fault::Rejected), Err(Fault::CircuitOpen)]);
}
