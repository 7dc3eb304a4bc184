//! Calls that take many tokens, and calls under several limits.

use crate::{after, with_token};
use futures::future::join_all;
use futures::{join, poll};
use resilience::{Dependency, DependencyConfig, RateLimit, Verdict, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis, sendable};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::timeout;

const SECOND: Duration = Duration::from_secs(1);

#[resilient(retries = 0, rate = quota.cost(cost))]
async fn costing(quota: &RateLimit, cost: u32, service: &Service) -> Outcome {
    service.log(cost);
    service.up_after(0)
}

#[resilient(retries = 0, rate = [requests, tokens.cost(cost)])]
async fn under_both(
    requests: &RateLimit,
    tokens: &RateLimit,
    cost: u32,
    service: &Service,
) -> Outcome {
    service.log(cost);
    service.up_after(0)
}

#[tokio::test(start_paused = true)]
async fn a_cost_is_read_once_and_paid_by_each_attempt() {
    struct Client {
        quota: Arc<Mutex<RateLimit>>,
    }
    impl Client {
        #[resilient(
            retries = 2,
            backoff = none,
            rate = self.quota.lock().unwrap().cost({ service.log("estimate"); prompt.len() as u32 }),
        )]
        async fn send(&mut self, prompt: String, service: &Service) -> Outcome {
            drop(prompt);
            service.down()
        }
    }
    let mut client = Client { quota: Mutex::new(RateLimit::new(10, SECOND)).into() };
    let service = Service::default();
    sendable(client.send("five!".into(), &service)).await.unwrap_err();
    assert_eq!((service.waits(), service.logged()), (vec![500, 500], vec!["estimate".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn each_way_to_write_costs_and_lists() {
    macro_rules! gap {
        ($($rate:tt)*) => {{
            let service = Service::default();
            let _ = retry!(retries = 1, backoff = none, rate = $($rate)*, async { service.down::<()>() }).await;
            service.waits()[0]
        }};
    }
    let [a, b, c, d, e] = [(); 5].map(|()| RateLimit::new(10, SECOND));
    let (made_before, count) = (c.cost(4), 5_u32);
    let gaps = [
        gap!(&a.cost(3)),
        gap!([10 / s, 60 / min]),
        gap!([count / s, (10 / s).cost(count)]),
        gap!([b, b.cost(2)]),
        gap!(made_before),
        gap!([d.cost(0), e]),
    ];
    assert_eq!(gaps, [300, 1000, 500, 300, 400, 100]);
}

#[test]
fn a_blocking_call_pays_its_cost() {
    #[resilient(blocking, retries = 0, rate = [quota.cost(cost)], queue_timeout = 0ms)]
    fn call(quota: &RateLimit, cost: u32) -> Outcome {
        Ok(())
    }
    let quota = RateLimit::new(1, 3600 * SECOND).burst(10);
    assert_eq!([7, 4, 3].map(|cost| call(&quota, cost)), [Ok(()), Err(Fault::Limited), Ok(())]);
}

#[tokio::test(start_paused = true)]
async fn small_calls_do_not_overtake_a_large_one_even_in_an_overload() {
    #[resilient(retries = 0, rate = quota.cost(cost), deadline = 4s)]
    async fn hurried(quota: &RateLimit, cost: u32) -> Outcome<u32> {
        Ok(cost)
    }
    let quota = RateLimit::new(100, SECOND).burst(50);
    let cost = |number| if number % 10 == 0 { 50 } else { 1 };
    let calls = (0..3000).map(|number| after(number * 10, hurried(&quota, cost(number))));
    let served = Vec::from_iter(join_all(calls).await.into_iter().skip(1000).flatten());
    let large = served.iter().filter(|cost| **cost == 50).count();
    assert!(large >= 15, "{large} of {}", served.len());
}

#[tokio::test(start_paused = true)]
async fn a_large_waiter_that_is_no_longer_polled_is_passed_over_once_it_was_due() {
    let (quota, service) = (RateLimit::new(10, SECOND).burst(20), Service::default());
    costing(&quota, 20, &service).await.unwrap();
    let mut forgotten = Box::pin(costing(&quota, 10, &service));
    assert!(poll!(&mut forgotten).is_pending());
    costing(&quota, 1, &service).await.unwrap();
    assert!((1250..1500).contains(&service.clock()), "{}", service.clock());
}

#[tokio::test(start_paused = true)]
async fn calls_that_waited_for_one_limit_do_not_burst_through_the_other() {
    let (requests, tokens) = (RateLimit::new(10, SECOND), RateLimit::new(1000, SECOND).burst(5000));
    let service = Service::default();
    join_all([5000, 4000, 1, 1, 1].map(|cost| under_both(&requests, &tokens, cost, &service)))
        .await;
    assert_eq!(service.arrivals(), [0, 4000, 4100, 4200, 4300]);
}

#[tokio::test(start_paused = true)]
async fn waiting_for_one_limit_holds_up_nobody_at_the_other() {
    let (requests, tokens) = (RateLimit::new(10, SECOND), RateLimit::new(100, SECOND).burst(500));
    let (service, others) = (Service::default(), Service::default());
    join!(
        join_all([500, 500].map(|cost| under_both(&requests, &tokens, cost, &service))),
        join_all((0..80).map(|_| with_token(&requests, &others))),
    );
    assert_eq!(service.arrivals(), [0, 5000]);
    assert_eq!(others.arrivals()[79], 8100);
}

#[tokio::test(start_paused = true)]
async fn a_list_gets_through_two_limits_that_others_keep_busy() {
    let (one, other) = (RateLimit::new(1, SECOND), RateLimit::new(1, millis(1300)));
    let (service, others) = (Service::default(), Service::default());
    let keep_busy = async |quota, cost| {
        loop {
            costing(quota, cost, &others).await.unwrap();
        }
    };
    let lists = after(50, async {
        join!(under_both(&one, &other, 1, &service), under_both(&other, &one, 1, &service))
    });
    let all = async { join!(keep_busy(&one, 3), after(600, keep_busy(&other, 2)), lists) };
    assert!(timeout(20 * SECOND, all).await.is_err());
    assert_eq!(service.requests(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_hint_pauses_every_limit_of_a_list() {
    let (one, other) = (RateLimit::new(10, SECOND).burst(9), RateLimit::new(10, SECOND).burst(9));
    let service = Service::default();
    let throttled =
        retry!(retries = 0, rate = [one, other], retry_on = |_| Verdict::After(SECOND), async {
            Err::<(), _>(())
        });
    throttled.await.unwrap_err();
    let _ = join!(with_token(&one, &service), costing(&other, 5, &service));
    assert_eq!(service.arrivals(), [1000, 1000]);
}

#[tokio::test(start_paused = true)]
async fn a_dependency_has_a_burst_and_a_list_holds_as_well_as_its_rate() {
    #[resilient(dependency = api)]
    async fn call(api: &Dependency, service: &Service) -> Outcome {
        service.up_after(0)
    }
    let config = DependencyConfig::new().burst(50).rate(60, 60 * SECOND);
    let (api, service) = (Dependency::new("api", config.clone()), Service::default());
    assert!(join_all((0..50).map(|_| call(&api, &service))).await.iter().all(Result::is_ok));
    api.reconfigure(config.rate(120, 60 * SECOND));
    call(&api, &service).await.unwrap();
    assert_eq!(service.arrivals()[49..], [0, 500]);

    let tokens = RateLimit::new(10, SECOND);
    let own =
        retry!(dependency = api, retries = 1, backoff = none, rate = [tokens.cost(2)], async {
            service.down::<()>()
        });
    own.await.unwrap_err();
    assert_eq!(service.arrivals()[51..], [1000, 1500]);
}

#[tokio::test(start_paused = true)]
async fn the_wait_that_a_store_names_for_one_cost_does_not_refuse_a_smaller_one() {
    use resilience::store::{Delivery, Order, Store, StoredRateLimit};

    struct SmallCostsOnly;
    impl Store for SmallCostsOnly {
        async fn exchange(&mut self, order: &Order) -> Delivery {
            let mut delivery = Delivery::default();
            delivery.granted = order.costs.iter().take_while(|cost| **cost < 50).count();
            delivery.next_in = millis(60_000);
            delivery
        }
    }
    let (quota, supply) = StoredRateLimit::new(RateLimit::new(1, millis(1000)), SmallCostsOnly);
    tokio::spawn(supply);
    for (cost, expected) in [(70, Err(Fault::Limited)), (10, Ok(()))] {
        let call =
            resilience::retry!(retries = 0, rate = quota.cost(cost), queue_timeout = 0ms, async {
                Ok(())
            });
        assert_eq!(call.await, expected);
    }
}
