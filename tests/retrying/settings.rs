use resilience::{Backoff, Jitter, Policy, resilient};
use resilience_tests::{Outcome, Service, millis, outage, sendable};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[tokio::test(start_paused = true)]
async fn settings_see_self_and_the_arguments_and_are_read_once() {
    struct Client {
        retries: usize,
        service: Service,
    }
    impl Client {
        fn read(&self) -> usize {
            self.service.log("read");
            self.retries
        }

        #[resilient(retries = self.read(), backoff = linear(step, 10 * step), name = label)]
        async fn call(&mut self, step: Duration, label: &'static str) -> Outcome {
            self.retries = 0;
            self.service.down()
        }
    }
    let mut client = Client { retries: 2, service: Service::default() };
    assert!(client.call(millis(5), "label").await.is_err());
    assert_eq!(client.service.waits(), [5, 10]);
    assert_eq!(client.service.logged(), ["read"]);
}

#[tokio::test(start_paused = true)]
async fn a_policy_comes_from_behind_pointers_and_holds_no_lock() {
    #[resilient(policy = shared.lock().unwrap())]
    async fn call(shared: Arc<Mutex<Policy>>, service: &Service) -> Outcome {
        assert!(shared.try_lock().is_ok());
        service.down()
    }
    let (policy, service) = (Policy::new().retries(1), Service::default());
    assert!(sendable(call(Arc::new(policy.into()), &service)).await.is_err());
    assert_eq!(service.requests(), 2);
    assert_eq!(outage!(policy = Arc::new(Policy::new().retries(2))).0.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn any_unsigned_type_counts_retries() {
    assert_eq!(outage!(retries = u8::pow(2, 1)).0.len(), 2);
    assert_eq!(outage!(retries = "ab".len()).0.len(), 2);
    assert_eq!(outage!(retries = 2_u64).0.len(), 2);
    assert_eq!(outage!(retries = if std::hint::black_box(true) { 2 } else { 5 }).0.len(), 2);
    assert_eq!(outage!(retries = u128::MAX, backoff = fixed(1s), max_elapsed = 9s).0.len(), 8);
}

#[tokio::test(start_paused = true)]
async fn values_out_of_range_are_clamped() {
    assert_eq!(outage!(backoff = exponential(millis(50), millis(20))).0, [20, 20, 20]);
    assert_eq!(outage!(backoff = exponential(5ms, 1s, factor = f64::NAN)).0, [5, 5, 5]);
    assert_eq!(outage!(backoff = exponential(5ms, 1s, factor = f32::MIN)).0, [5, 5, 5]);
    assert_eq!(outage!(backoff = exponential(5ms, 1s, factor = f64::INFINITY)).0, [5, 1000, 1000]);
}

#[tokio::test(start_paused = true)]
async fn our_words_win_over_the_users_names_unless_braced() {
    #[resilient(retries = { forever }, backoff = { none }, jitter = { full })]
    async fn theirs(service: &Service, forever: u8, none: Backoff, full: Jitter) -> Outcome {
        service.down()
    }
    #[resilient(retries = 1, backoff = fixed(3ms))]
    async fn ours(service: &Service, fixed: fn(Duration) -> Backoff) -> Outcome {
        let _ = fixed;
        service.down()
    }
    let service = Service::default();
    assert!(theirs(&service, 1, Backoff::fixed(millis(8)), Jitter::None).await.is_err());
    assert!(ours(&service, |_| Backoff::none()).await.is_err());
    assert_eq!(service.waits(), [8, 0, 3]);
}
