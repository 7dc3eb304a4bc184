//! `tracing` and `metrics`

use metrics_util::debugging::{DebugValue, DebuggingRecorder};
use resilience::{resilient, retry};
use resilience_tests::{Fault, Outcome};
use std::io::{Read, Seek};
use std::sync::Arc;

async fn outage() {
    #[resilient(retries = 5, backoff = fixed(1s), breaker = breaker)]
    async fn login(breaker: resilience::CircuitBreaker, password: &str) -> Result<(), String> {
        Err(format!("no {} bytes\nINFO forged", password.len()))
    }
    let breaker = resilience::CircuitBreaker::new(3, std::time::Duration::MAX);
    assert!(login(breaker, "secret").await.is_err());
}

async fn log_of(work: impl Future) -> Vec<String> {
    let mut file = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = tracing_subscriber::fmt()
        .without_time()
        .with_ansi(false)
        .with_writer(file.clone())
        .finish();
    // With one subscriber, tracing lets a test on another thread that has none mute a call site.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::instrument::WithSubscriber::with_subscriber(work, subscriber).await;
    let mut text = String::new();
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    text.lines().map(|line| line.trim().to_owned()).collect()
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
    let counters =
        recorder.snapshotter().snapshot().into_vec().into_iter().map(|(key, .., value)| {
            let labels =
                key.key().labels().map(|label| format!(" {}={}", label.key(), label.value()));
            (key.key().name().to_owned() + &labels.collect::<String>(), value)
        });
    let expected = [
        ("resilience_retries_total name=login", 2),
        ("resilience_circuit_changes_total name=login state=open", 1),
        ("resilience_give_ups_total name=login reason=circuit_open", 1),
    ];
    let expected = expected.map(|(name, count)| (name.to_owned(), DebugValue::Counter(count)));
    assert_eq!(Vec::from_iter(counters), expected);
}
