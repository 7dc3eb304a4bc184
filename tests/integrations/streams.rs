//! `retry_stream!`

use futures::stream::{self, BoxStream};
use futures::{FutureExt, Stream, StreamExt, TryStreamExt};
use resilience::{
    CircuitBreaker, CircuitState, ConcurrencyLimit, Dependency, DependencyConfig, retry_stream,
};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use tokio::time::sleep;

#[derive(Clone, Copy)]
enum Event {
    Item(u8),
    Pause(u64),
    Break,
    /// As a connection's first event, the opening fails.
    Refuse,
}
use Event::{Break, Item, Pause, Refuse};

const HOUR: u64 = 3_600_000;
const HANG: Event = Pause(HOUR);

/// Gives each request the next connection, and later ones the last.
async fn open(
    service: &Service,
    connections: &[&[Event]],
) -> Outcome<BoxStream<'static, Outcome<u8>>> {
    let number = service.arrive();
    let events = connections[connections.len().min(number as usize) - 1].to_vec();
    if let [Refuse, ..] = events[..] {
        return Err(Fault::Down(number));
    }
    let play = move |event| async move {
        match event {
            Item(item) => Some(Ok(item)),
            Pause(time) => sleep(millis(time)).map(|()| None).await,
            Break | Refuse => Some(Err(Fault::Down(number))),
        }
    };
    Ok(stream::iter(events).filter_map(play).boxed())
}

/// Everything that the stream yields under these options, and when each connection was opened.
macro_rules! follow {
    ($connections:expr, $($option:tt)*) => {{
        let service = Service::default();
        let items = retry_stream!(on_break = reopen, $($option)*, async { open(&service, $connections).await });
        (items.collect::<Vec<_>>().await, service.arrivals())
    }};
}

#[tokio::test(start_paused = true)]
async fn an_item_restarts_the_count_and_the_backoff() {
    let followed = follow!(
        &[&[Refuse], &[Break], &[Item(1), Break], &[Refuse], &[Item(2)]],
        retries = 2,
        backoff = linear(100ms, 1s)
    );
    assert_eq!(followed, (vec![Ok(1), Ok(2)], vec![0, 100, 300, 400, 600]));
}

#[tokio::test(start_paused = true)]
async fn on_giving_up_it_yields_the_error_and_ends() {
    let followed =
        follow!(&[&[Item(1), Break, Item(9)], &[Break]], retries = 2, backoff = fixed(1s));
    assert_eq!(followed, (vec![Ok(1), Err(Fault::Down(3))], vec![0, 1000, 2000]));
    let followed = follow!(&[&[Item(1), Break, Item(9)]], retry_on = |_| false);
    assert_eq!(followed, (vec![Ok(1), Err(Fault::Down(1))], vec![0]));
    assert_eq!(follow!(&[&[Break]], retries = 0), (vec![Err(Fault::Down(1))], vec![0]));
}

#[tokio::test(start_paused = true)]
async fn under_reset_after_a_server_that_sends_one_item_and_hangs_up_meets_a_growing_backoff() {
    let (brief, lasting): (&[_], &[_]) = (&[Item(0), Break], &[Item(0), Pause(5000), Break]);
    let (_, openings) = follow!(
        &[brief, brief, brief, lasting, &[]],
        retries = 1,
        backoff = linear(100ms, 1s),
        reset_after = 5s
    );
    assert_eq!(openings, [0, 100, 300, 600, 5700]);
}

#[tokio::test(start_paused = true)]
async fn retry_if_can_reconnect_after_a_clean_end_without_a_hot_loop() {
    let followed =
        follow!(&[&[Item(1)], &[]], retries = 2, backoff = linear(100ms, 1s), retry_if = |_| true);
    assert_eq!(followed, (vec![Ok(1)], vec![0, 100, 300]));
}

#[tokio::test(start_paused = true)]
async fn timeout_limits_each_wait_for_an_item() {
    let followed = follow!(
        &[&[Pause(900), Item(1), Pause(900), Item(2), HANG], &[HANG]],
        retries = 1,
        backoff = none,
        timeout = 1s
    );
    assert_eq!(followed, (vec![Ok(1), Ok(2), Err(Fault::TimedOut)], vec![0, 2800]));
}

#[tokio::test(start_paused = true)]
async fn deadline_and_max_elapsed_limit_each_outage() {
    let connections: &[&[_]] =
        &[&[Item(1), Pause(9000), Item(2), Break], &[Refuse], &[Item(3), Break], &[Refuse]];
    let expected =
        (vec![Ok(1), Ok(2), Ok(3), Err(Fault::Down(5))], vec![0, 9400, 9800, 10_200, 10_600]);
    assert_eq!(follow!(connections, retries = 9, backoff = fixed(400ms), deadline = 1s), expected);
    assert_eq!(
        follow!(connections, retries = 9, backoff = fixed(400ms), max_elapsed = 1s),
        expected
    );
    assert_eq!(follow!(&[&[HANG]], retries = 9, deadline = 1s).0, [Err(Fault::DeadlineExceeded)]);
}

#[tokio::test(start_paused = true)]
async fn a_slow_consumer_is_not_taken_for_a_dead_connection() {
    let (service, shop) = (Service::default(), Dependency::new("shop", DependencyConfig::new()));
    let connections: &[&[_]] =
        &[&[Item(1), Pause(10), Item(2), Break], &[Item(3), Pause(10), Item(4)]];
    let items =
        retry_stream!(on_break = reopen, dependency = shop, timeout = 1s, deadline = 2s, async {
            open(&service, connections).await
        });
    let slowly = items.then(|item| sleep(millis(60_000)).map(|()| item));
    assert_eq!(slowly.collect::<Vec<_>>().await, [1, 2, 3, 4].map(Ok));
    assert_eq!((service.requests(), shop.status().in_flight), (2, 0));
}

#[tokio::test(start_paused = true)]
async fn a_breaker_hears_of_success_at_the_first_item_and_a_permit_is_held_before_it() {
    let (breaker, slots) = (CircuitBreaker::new(1, millis(50)), ConcurrencyLimit::new(1));
    let service = Service::default();
    let mut items = retry_stream!(
        on_break = reopen,
        retries = 1,
        backoff = none,
        breaker = breaker,
        when_open = wait,
        concurrency = slots,
        async { open(&service, &[&[Refuse], &[Pause(10), Item(1), HANG]]).await }
    );
    assert!(tokio::time::timeout(millis(55), items.next()).await.is_err());
    assert_eq!(
        (service.requests(), breaker.state(), slots.in_flight()),
        (2, CircuitState::HalfOpen, 1)
    );
    assert_eq!((items.next().await, breaker.state()), (Some(Ok(1)), CircuitState::Closed));
}

#[tokio::test(start_paused = true)]
async fn cancel_on_ends_a_wait_for_an_item() {
    let followed = follow!(&[&[Item(1), HANG]], retries = 1, cancel_on = sleep(millis(100)));
    assert_eq!(followed.0, [Ok(1), Err(Fault::Cancelled)]);
}

#[tokio::test(start_paused = true)]
async fn each_opening_sees_a_clone_of_the_state() {
    fn words(service: Service) -> impl Stream<Item = Outcome<u8>> + Unpin + Send + 'static {
        retry_stream!(
            state(seen = String::new()),
            on_item = |item| seen += &item.to_string(),
            async move {
                let mut seen = seen;
                seen.push('?');
                service.log(seen);
                open(&service, &[&[Item(1), Item(2), Break], &[Item(3), Break], &[]]).await
            }
        )
    }
    let service = Service::default();
    assert_eq!(tokio::spawn(words(service.clone()).count()).await.unwrap(), 3);
    assert_eq!(service.logged(), ["?", "12?", "123?"]);
}

#[tokio::test(start_paused = true)]
async fn before_retry_changes_the_state_for_the_next_opening() {
    let service = Service::default();
    let items = retry_stream!(
        on_break = reopen,
        state(token = 0),
        before_retry = async |_| token += 1,
        async {
            service.log(token);
            open(&service, &[&[Refuse], &[Item(1), Break], &[]]).await
        }
    );
    assert_eq!(sendable(items).count().await, 1);
    assert_eq!(service.logged(), ["0", "1", "2"]);
}

#[tokio::test(start_paused = true)]
async fn a_connection_may_borrow_its_surroundings_and_need_not_be_send() {
    let numbers = std::rc::Rc::new([1, 2]);
    let items = retry_stream!(on_break = reopen, async {
        Outcome::Ok(stream::iter(numbers.iter().map(Ok)))
    });
    assert_eq!(items.collect::<Vec<_>>().await, [Ok(&1), Ok(&2)]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_connection_that_outlives_reset_after_ends_the_outage() {
    let quiet: &[_] = &[Pause(HOUR), Break];
    let connections = &[quiet, quiet, &[Refuse], quiet, quiet, &[Item(1)]];
    let mut retrier = resilience::Policy::new().retries(2).reset_after(millis(60_000)).start();
    for (items, _) in [
        follow!(connections, retries = 2, reset_after = 1min),
        follow!(
            connections,
            retries = forever,
            max_total_delay = 3s,
            backoff = fixed(1s),
            reset_after = 1min
        ),
        follow!(connections, retries = forever, deadline = 5min, reset_after = 1min),
        follow!(connections, retries = 2, breaker(failures = 3, open_for = 1h), reset_after = 1min),
        follow!(connections, retrier = &mut retrier),
    ] {
        assert_eq!(items, [Ok(1)]);
    }
    assert_eq!(follow!(connections, retries = 2, reset_after = 2h).0, [Err(Fault::Down(3))]);
}

#[tokio::test(start_paused = true)]
async fn a_connection_that_breaks_too_soon_leaves_the_deadline_as_it_was() {
    let brief: &[&[_]] = &[&[Pause(900), Break]];
    let followed = follow!(brief, retries = 9, backoff = none, deadline = 2s, reset_after = 1s);
    assert_eq!(followed, (vec![Err(Fault::DeadlineExceeded)], vec![0, 900, 1800]));
}

#[tokio::test(start_paused = true)]
async fn a_slow_dial_is_no_healthy_connection() {
    for connection in [&[Refuse][..], &[Break]] {
        let service = Service::default();
        let items = retry_stream!(
            on_break = reopen,
            retries = 2,
            backoff = linear(1s, 9s),
            reset_after = 1min,
            async {
                sleep(millis(HOUR)).await;
                open(&service, &[connection]).await
            }
        );
        assert_eq!(items.collect::<Vec<_>>().await, [Err(Fault::Down(3))]);
        assert_eq!(service.waits(), [HOUR + 1000, HOUR + 2000]);
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_send_under_any_options_although_its_steps_borrow() {
    async fn length(word: &str, _: u8) -> Outcome<usize> {
        Ok(word.len())
    }
    async fn read(word: &str, shop: &Dependency) -> Vec<Outcome<usize>> {
        let open = || Outcome::Ok(stream::iter([Ok(1)]).and_then(|item| length(word, item)));
        let plain = retry_stream!(on_break = reopen, async { open() });
        let guarded = retry_stream!(
            on_break = reopen,
            dependency = shop,
            cancel_on = sleep(millis(HOUR)),
            async { open() }
        );
        plain.chain(guarded).collect().await
    }
    let shop = Dependency::new("shop", DependencyConfig::new());
    assert_eq!(
        tokio::spawn(async move { read("four", &shop).await }).await.unwrap(),
        [Ok(4), Ok(4)]
    );
}
