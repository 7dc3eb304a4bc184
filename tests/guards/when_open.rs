use resilience::{CircuitBreaker, Reason, RetryBudget, resilient, retry};
use resilience_tests::{Fault, Outcome, Service, millis};

#[tokio::test(start_paused = true)]
async fn wait_sleeps_until_a_probe_is_due() {
    let (breaker, service) = (CircuitBreaker::new(2, millis(1000)), Service::default());
    let call = retry!(
        retries = forever,
        backoff = fixed(10ms),
        breaker = breaker,
        when_open = wait,
        async { service.up_after(3) }
    );
    assert_eq!((call.await, service.arrivals()), (Ok(()), vec![0, 10, 1010, 2010]));
}

#[tokio::test(start_paused = true)]
async fn wait_uses_up_retries_and_obeys_the_deadline() {
    let (breaker, service) = (CircuitBreaker::new(1, millis(1000)), Service::default());
    breaker.force_open();
    for (deadline, time, expected) in
        [(9000, 2000, Reason::Exhausted), (500, 2000, Reason::OutOfTime)]
    {
        let mut reason = None;
        let call = retry!(
            retries = 2,
            backoff = none,
            deadline = millis(deadline),
            breaker = breaker,
            when_open = wait,
            on_give_up = |_, event| reason = Some(event.reason),
            async { service.up_after(0) }
        );
        assert_eq!(call.await, Err(Fault::CircuitOpen));
        assert_eq!((service.requests(), service.clock(), reason), (0, time, Some(expected)));
    }
}

#[tokio::test(start_paused = true)]
async fn retry_fails_over_at_no_cost_in_budget() {
    #[resilient(
        retries = 2, backoff = none, attempt = n, retry_on = |_| false,
        breaker = hosts[n as usize - 1], when_open = retry, budget = budget,
    )]
    async fn ask(hosts: &[CircuitBreaker; 3], budget: RetryBudget) -> Outcome<u32> {
        Ok(n)
    }
    let hosts = [(); 3].map(|()| CircuitBreaker::new(1, millis(1000)));
    hosts[..2].iter().for_each(CircuitBreaker::force_open);
    assert_eq!(ask(&hosts, RetryBudget::new(0.0).burst(0)).await, Ok(3));
}
