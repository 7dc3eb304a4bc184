//! `tracing` and `metrics`

use crate::log::log_of;
use metrics_util::debugging::{DebugValue, DebuggingRecorder};
use resilience::{Dependencies, Dependency, DependencyConfig, resilient, retry};
use resilience_tests::{Fault, Outcome, millis};
use std::collections::BTreeMap;
use tokio::time::{sleep, timeout};

async fn outage() {
    #[resilient(retries = 5, backoff = fixed(1s), breaker = breaker)]
    async fn login(breaker: resilience::CircuitBreaker, password: &str) -> Result<(), String> {
        Err(format!("no {} bytes\nINFO forged", password.len()))
    }
    let breaker = resilience::CircuitBreaker::new(3, std::time::Duration::MAX);
    assert!(login(breaker, "secret").await.is_err());
}

#[tokio::test(start_paused = true)]
async fn events_have_the_documented_fields_and_no_arguments() {
    let error = r#"error="no 6 bytes\nINFO forged""#;
    let expected = [
        format!(r#"INFO resilience: retrying name="login" attempt=1 delay=1s {error}"#),
        format!(r#"INFO resilience: retrying name="login" attempt=2 delay=1s {error}"#),
        r#"WARN resilience: circuit breaker changed state name="login" state="open""#.to_owned(),
        format!(
            r#"WARN resilience: giving up name="login" attempt=3 reason="circuit_open" {error}"#
        ),
    ];
    assert_eq!(log_of(outage()).await, expected);
}

#[tokio::test(start_paused = true)]
async fn a_dependency_that_is_made_for_each_call_is_reported_once_a_second() {
    #[resilient(dependency = get())]
    async fn call<D: std::ops::Deref<Target = Dependency>>(get: impl Fn() -> D) -> Outcome {
        Ok(())
    }
    let new = || Dependency::new("shop", DependencyConfig::new());
    let kept = new();
    assert_eq!(log_of(call(|| &kept)).await, [""; 0]);
    assert_eq!(log_of(call(|| Box::new(kept.operation("get")))).await, [""; 0]);
    let log =
        log_of(futures::future::join(call(|| Box::new(new())), call(|| Box::new(new())))).await;
    assert!(
        matches!(&log[..], [line] if line.starts_with("WARN resilience: this call is the only owner")),
        "{log:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn an_unknown_error_is_a_warning_and_a_message_is_not() {
    let log = async |error: anyhow::Error| {
        let mut error = Some(error);
        let call = retry!(retries = 0, name = "call", retry_on = resilience::transient, async {
            Err::<(), _>(error.take().unwrap())
        });
        log_of(call).await.concat()
    };
    let start = |level, reason| {
        format!(r#"{level} resilience: giving up name="call" attempt=1 reason="{reason}""#)
    };
    assert!(log(std::fmt::Error.into()).await.starts_with(&start("WARN", "unrecognized")));
    assert!(
        log(anyhow::anyhow!("no such user")).await.starts_with(&start("INFO", "not_retryable"))
    );
}

#[tokio::test(start_paused = true)]
async fn an_error_without_text_is_left_out_and_a_success_is_silent() {
    #[resilient(retry_on = Fault::may_pass)]
    async fn call(reply: Outcome) -> Outcome {
        reply
    }
    let expected = r#"INFO resilience: giving up name="call" attempt=1 reason="not_retryable""#;
    assert_eq!(log_of(call(Err(Fault::Rejected))).await, [expected]);
    assert_eq!(log_of(call(Ok(()))).await, [""; 0]);
    let block = retry!(retries = 0, name = "block", async { "x".parse::<u8>() });
    assert!(log_of(block).await[0].ends_with(r#"error="invalid digit found in string""#));
}

#[tokio::test(start_paused = true)]
async fn the_bodys_own_fields_keep_their_names() {
    #[derive(Debug)]
    struct Client {
        id: u8,
    }
    impl Client {
        #[tracing::instrument]
        #[resilient]
        async fn call(&mut self) -> Outcome {
            tracing::info!(target: "body", ?self, %self.id, self.next = self.id + 1, "{self:?}");
            let _moved = self;
            Ok(())
        }
    }
    let client = "Client { id: 1 }";
    let expected =
        format!("INFO call{{self={client}}}: body: {client} self={client} self.id=1 self.next=2");
    assert_eq!(log_of(Client { id: 1 }.call()).await, [expected]);
}

#[tokio::test(start_paused = true)]
async fn counters_have_the_documented_names_and_labels() {
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    outage().await;
    let expected = [
        ("resilience_retries_total name=login", 2),
        ("resilience_circuit_changes_total name=login state=open", 1),
        ("resilience_give_ups_total name=login reason=circuit_open", 1),
    ];
    let expected = expected.map(|(name, count)| (name.to_owned(), DebugValue::Counter(count)));
    assert_eq!(metrics_of(&recorder), expected.into());
}

/// Each metric's name and labels, with its value.
fn metrics_of(recorder: &DebuggingRecorder) -> BTreeMap<String, DebugValue> {
    let all = recorder.snapshotter().snapshot().into_vec().into_iter();
    all.map(|(key, unit, description, value)| {
        let name = key.key().name();
        assert!(
            !name.contains("dependency") || (unit.is_some() && description.is_some()),
            "{name}"
        );
        let labels = key.key().labels().map(|label| format!(" {}={}", label.key(), label.value()));
        (name.to_owned() + &labels.collect::<String>(), value)
    })
    .collect()
}

#[resilient(dependency = shop, retries = 0)]
async fn order(shop: Dependency) -> Outcome {
    sleep(millis(250)).await;
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn an_outage_warns_once_a_second_and_is_counted_exactly() {
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    let shop = Dependencies::new("shops", DependencyConfig::new(), 1).get("a\nb");
    shop.force_open();
    let outage = async {
        for _ in 0..250 {
            assert_eq!(order(shop.clone()).await, Err(Fault::CircuitOpen));
            sleep(millis(10)).await;
        }
    };
    let expected = [1, 100, 100].map(|count| {
        let start = r#"WARN resilience: giving up name="order" attempt=0 reason="circuit_open""#;
        format!(r#"{start} refused={count} dependency="shops" key="a\nb""#)
    });
    assert_eq!(log_of(outage).await, expected);
    let give_ups = "resilience_give_ups_total name=order reason=circuit_open";
    assert_eq!(metrics_of(&recorder)[give_ups], DebugValue::Counter(250));
}

#[tokio::test(start_paused = true)]
async fn the_log_has_the_causes_of_an_error() {
    let chain = || anyhow::anyhow!("reset\nby peer").context("reading").context("loading");
    let expected = r#"error="loading" causes="reading: reset\nby peer""#;
    let log = log_of(retry!(retries = 0, async { anyhow::Result::<()>::Err(chain()) })).await;
    assert!(log[0].ends_with(expected), "{log:?}");
    let boxed = || Box::<dyn std::error::Error>::from(chain());
    let log = log_of(retry!(retries = 0, async { Err::<(), _>(boxed()) })).await;
    assert!(log[0].ends_with(expected), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn the_metrics_of_a_dependency_are_sums_over_its_keys() {
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    let shops = Dependencies::new("shops", DependencyConfig::new().concurrency(1), 10);
    shops.get("closed down").force_open();
    let at_100ms = async {
        sleep(millis(100)).await;
        metrics_of(&recorder)
    };
    let dropped = timeout(millis(200), order(shops.get("b")));
    let [first, second, refused] = ["a", "a", "closed down"].map(|key| order(shops.get(key)));
    let (.., during) = tokio::join!(biased; first, second, refused, dropped, at_100ms);
    let after = metrics_of(&recorder);

    let name = |name, labels| format!("resilience_dependency_{name} dependency=shops{labels}");
    for (name, value) in [
        (name("concurrency_limit", ""), 3.0),
        (name("in_flight", ""), 2.0),
        (name("waiting", ""), 1.0),
        (name("circuit", " state=closed"), 2.0),
        (name("circuit", " state=open"), 1.0),
    ] {
        assert_eq!(during[&name], DebugValue::Gauge(value.into()), "{name}");
    }
    assert_eq!(during[&name("calls_total", " outcome=circuit_open")], DebugValue::Counter(1));
    assert_eq!(after[&name("calls_total", " outcome=success")], DebugValue::Counter(2));
    assert_eq!(after[&name("calls_total", " outcome=dropped")], DebugValue::Counter(1));
    assert_eq!(after[&name("in_flight", "")], DebugValue::Gauge(0.0.into()));
    assert_eq!(after[&name("attempt_seconds", "")], DebugValue::Histogram(vec![0.25.into(); 2]));
    assert_eq!(after[&name("queue_seconds", "")], DebugValue::Histogram(vec![0.25.into()]));
}

#[tokio::test(start_paused = true)]
async fn dependencies_of_one_name_add_up_until_one_is_dropped() {
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    let [small, large] =
        [2, 30].map(|limit| Dependency::new("twin", DependencyConfig::new().concurrency(limit)));
    let limit =
        || metrics_of(&recorder).remove("resilience_dependency_concurrency_limit dependency=twin");
    assert_eq!(tokio::join!(order(small.clone()), order(large.clone())), (Ok(()), Ok(())));
    assert_eq!(limit(), Some(DebugValue::Gauge(32.0.into())));
    drop(large);
    assert_eq!(limit(), Some(DebugValue::Gauge(2.0.into())));
}

#[tokio::test]
async fn a_urls_path_query_and_credentials_stay_out_of_the_log() {
    #[resilient(retries = 1, backoff = none)]
    async fn fetch(url: &str) -> anyhow::Result<reqwest::Response> {
        let response = reqwest::Client::builder().no_proxy().build()?.get(url).send().await;
        anyhow::Context::with_context(response, || format!("fetching {url}"))
    }
    let port = resilience_tests::closed_port();
    let address = port.local_addr().unwrap();
    let log = log_of(fetch(&format!("http://me:hush@{address}/hush?key=hush"))).await;
    let ours: Vec<_> = log.iter().filter(|line| line.contains("resilience:")).collect();
    assert_eq!(ours.len(), 2);
    for line in ours {
        assert!(!line.contains("hush"), "{line}");
        assert_eq!(line.matches(&format!("http://{address}")).count(), 2, "{line}");
    }
    for rejected in ["localhost:8080/hush?key=hush", "me:hush hush@db.test/hush", "a.test/hush"] {
        let log = log_of(fetch(rejected)).await.concat();
        assert!(log.contains("builder error"), "{log}");
        let causes = log.split("causes=").nth(1).unwrap().split("WARN").next().unwrap();
        assert!(!causes.contains("hush"), "{causes}");
    }
}

#[tokio::test(start_paused = true)]
async fn logs_name_the_operation_as_text() {
    let shop = Dependency::new("shop", DependencyConfig::new().retries(0));
    let call = retry!(name = "call", dependency = shop.operation("a\nb"), async {
        Outcome::<()>::Err(Fault::Rejected)
    });
    let log = log_of(call).await;
    assert!(matches!(&log[..], [line] if line.contains(r#"operation="a\nb""#)), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn a_failover_warns_only_of_its_last_candidate() {
    let (closed, down) = (
        Dependency::new("closed", DependencyConfig::new()),
        Dependency::new("down", DependencyConfig::new().retries(1)),
    );
    closed.force_open();
    #[resilient(dependency = service)]
    async fn ask(service: &Dependency) -> Result<(), String> {
        Err("no".to_owned())
    }
    let log = log_of(resilience::failover([&closed, &down, &down], |_| true, ask)).await;
    let warnings = Vec::from_iter(log.iter().filter(|line| line.contains("WARN")));
    assert!(matches!(warnings[..], [last] if last.contains("exhausted")), "{log:?}");
}

#[tokio::test(start_paused = true)]
async fn a_call_that_waits_at_a_rate_of_zero_says_so_once() {
    let banned = resilience::RateLimit::new(0, millis(1000));
    let log = log_of(tokio::time::timeout(millis(3_600_000), banned.acquire(1))).await;
    assert!(
        matches!(&log[..], [only] if only.contains("WARN") && only.contains("the rate is 0")),
        "{log:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn methods_with_one_name_have_metrics_of_their_own() {
    struct Users;
    struct Orders<T>(T);
    struct Stock;
    trait Source {
        async fn get(&self) -> Outcome;
    }
    impl Users {
        #[resilient(retries = 1)]
        async fn get(&self) -> Outcome {
            Err(Fault::Rejected)
        }
    }
    impl<T> Orders<T> {
        #[resilient(retries = 2)]
        async fn get(&self) -> Outcome {
            Err(Fault::Rejected)
        }
    }
    impl Source for Stock {
        #[resilient(retries = 3)]
        async fn get(&self) -> Outcome {
            Err(Fault::Rejected)
        }
    }
    let recorder = DebuggingRecorder::new();
    let _installed = metrics::set_default_local_recorder(&recorder);
    _ = tokio::join!(Users.get(), Orders(Users).get(), Stock.get());
    let all = metrics_of(&recorder);
    for (owner, count) in [("Users", 1), ("Orders", 2), ("Stock", 3)] {
        assert_eq!(
            all.get(&format!("resilience_retries_total name={owner}::get")),
            Some(&DebugValue::Counter(count)),
            "{all:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_circuit_gauge_of_an_idle_dependency_follows_its_status() {
    let written = DependencyConfig::new().breaker(resilience::CircuitBreaker::new(1, millis(5000)));
    for (config, later) in [(written, "half_open"), (DependencyConfig::new(), "closed")] {
        let recorder = DebuggingRecorder::new();
        let _installed = metrics::set_default_local_recorder(&recorder);
        let shop = Dependency::new("shop", config.retries(0));
        for _ in 0..40 {
            sleep(millis(100)).await;
            resilience::retry!(dependency = shop, async { Outcome::<()>::Err(Fault::Rejected) })
                .await
                .unwrap_err();
        }
        for state in ["open", later] {
            let gauge = metrics_of(&recorder)
                .remove(&format!("resilience_dependency_circuit dependency=shop state={state}"));
            assert_eq!(gauge, Some(DebugValue::Gauge(1.0.into())), "{state}");
            sleep(millis(120_000)).await;
        }
    }
}
