//! `failover`, over candidates with guards.

use crate::{after, dependency};
use futures::future::join_all;
use resilience::{
    CircuitBreaker, Dependency, DependencyConfig, Error, RateLimit, Verdict, WhenOpen, failover,
    resilient, retry,
};
use resilience_tests::{Fault, Outcome, Service, millis};

#[derive(Clone, Copy, Debug)]
enum State {
    Up,
    Down,
    Throttling,
    Hanging,
}

struct Provider {
    dependency: Dependency,
    service: Service,
    state: State,
}

/// Here `Rejected` is a 429 with a hint. Like `transient`, it retries no refusal.
fn verdict(fault: &Fault) -> Verdict {
    match fault {
        Fault::Rejected => Verdict::After(millis(50_000)),
        Fault::Down(_) | Fault::TimedOut => Verdict::Retry,
        _ => Verdict::Stop,
    }
}

impl Provider {
    fn new(state: State, config: DependencyConfig) -> Self {
        Self {
            dependency: dependency(config.timeout(millis(1000))),
            service: Service::default(),
            state,
        }
    }

    #[resilient(dependency = self.dependency, retry_on = verdict)]
    async fn ask(&self, prompt: &str) -> Outcome<usize> {
        match self.state {
            State::Up => self.service.up_after(0).map(|()| prompt.len()),
            State::Down => self.service.down(),
            State::Throttling => self.service.down().or(Err(Fault::Rejected)),
            State::Hanging => self.service.hang().await,
        }
    }
}

fn providers<const N: usize>(states: [State; N]) -> [Provider; N] {
    states.map(|state| Provider::new(state, DependencyConfig::new()))
}

async fn ask(providers: &[Provider]) -> Outcome<usize> {
    let prompt = "hello".to_owned();
    failover(providers, verdict, |provider| provider.ask(&prompt)).await
}

#[tokio::test(start_paused = true)]
async fn whatever_ails_the_first_each_call_costs_it_at_most_one_attempt_and_no_wait() {
    for (state, longest) in [(State::Down, 0), (State::Throttling, 0), (State::Hanging, 1000)] {
        let providers = providers([state, State::Up]);
        let timed = async || {
            let started = providers[0].service.clock();
            assert_eq!(ask(&providers).await, Ok(5));
            providers[0].service.clock() - started
        };
        let times = join_all((0..1000).map(|n| after(20 * n, timed()))).await;
        assert_eq!(times.iter().max(), Some(&longest), "{state:?}");
        let most = if longest == 0 { 1000 } else { 300 };
        assert!(providers[0].service.requests() <= most, "{state:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_breaker_a_pause_and_a_full_queue_are_passed_over() {
    let config = DependencyConfig::new;
    let breaker = || config().breaker(CircuitBreaker::new(1, millis(9000)));
    for (state, config) in [
        (State::Down, breaker()),
        (State::Down, breaker().when_open(WhenOpen::Wait)),
        (State::Throttling, config().share_retry_after(true)),
        (State::Hanging, config().concurrency(1)),
        (State::Up, config().rate(1, millis(9000))),
    ] {
        let providers =
            [Provider::new(state, config), Provider::new(State::Up, DependencyConfig::new())];
        let second_call =
            after(10, async { (ask(&providers).await, providers[0].service.clock()) });
        assert_eq!(tokio::join!(ask(&providers), second_call), (Ok(5), (Ok(5), 10)), "{state:?}");
        assert_eq!(providers[0].service.requests(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn the_last_candidate_retries_and_its_error_is_the_result() {
    let providers = providers([State::Down; 3]);
    assert_eq!(
        tokio::spawn(async move { (ask(&providers).await, providers[1].service.requests()) })
            .await
            .unwrap(),
        (Err(Fault::Down(4)), 1)
    );
    assert_eq!(failover([(); 0], |_| true, async |()| Ok(())).await, Err(Error::NoCandidates));
}

#[tokio::test(start_paused = true)]
async fn an_error_that_the_predicate_would_not_retry_ends_it_even_after_an_earlier_refusal() {
    let [closed, down, spare] = providers([State::Up, State::Down, State::Up]);
    closed.dependency.force_open();
    let result = failover(
        [&down, &spare],
        |_| false,
        async |provider| {
            closed.ask("cache").await.unwrap_err();
            after(1, provider.ask("pay")).await
        },
    );
    assert_eq!((result.await, spare.service.requests()), (Err(Fault::Down(1)), 0));
}

#[tokio::test(start_paused = true)]
async fn a_call_that_cannot_make_an_error_still_waits() {
    let (quota, service) = (RateLimit::new(1, millis(500)), Service::default());
    let call = |_| retry!(retries = 0, rate = quota, async { service.up_after(0) });
    for _ in 0..2 {
        failover(0..2, verdict, call).await.unwrap();
    }
    assert_eq!(service.arrivals(), [0, 500]);
}

#[tokio::test(start_paused = true)]
async fn a_candidates_hint_pauses_no_limit_outside() {
    let providers =
        [(); 2].map(|()| Provider::new(State::Throttling, DependencyConfig::new().retries(0)));
    let quota = RateLimit::new(100, millis(1000)).burst(100);
    let result =
        retry!(retries = 0, rate = quota, retry_on = verdict, async { ask(&providers).await });
    assert_eq!((result.await, quota.available()), (Err(Fault::Rejected), 99));
    let direct =
        retry!(retries = 0, rate = quota, retry_on = verdict, async { providers[0].ask("").await });
    assert_eq!((direct.await, quota.available()), (Err(Fault::Rejected), 0));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_after_another_step_moves_on_only_if_that_may_run_twice() {
    let providers = providers([State::Up; 2]);
    providers[0].dependency.force_open();
    let never: fn(&Fault) -> Verdict = |_| Verdict::Fail;
    for (predicate, expected) in [(never, (Err(Fault::CircuitOpen), 1)), (verdict, (Ok(0), 2))] {
        let step = Service::default();
        let result = failover(&providers, predicate, async |provider| {
            after(1, async { step.up_after(0) }).await?;
            provider.ask("").await
        });
        assert_eq!((result.await, step.requests()), expected);
    }
    assert_eq!(failover(&providers, never, |provider| provider.ask("")).await, Ok(0));
}

#[tokio::test(start_paused = true)]
async fn it_nests_and_leaves_nothing_behind_wherever_it_is_dropped() {
    for dropped_at in [500, 1500, 2500] {
        let regions = [providers([State::Hanging; 2]), providers([State::Hanging, State::Up])];
        let call = || failover(&regions, verdict, |region| ask(region));
        assert!(tokio::time::timeout(millis(dropped_at), call()).await.is_err());
        let mut statuses = regions.iter().flatten().map(|provider| provider.dependency.status());
        assert!(statuses.all(|status| (status.in_flight, status.waiting) == (0, 0)));

        let started = regions[0][0].service.clock();
        assert_eq!((call().await, regions[0][0].service.clock() - started), (Ok(5), 3000));
    }
}
