//! A block may learn its type from the code after it. `Fault` has no `Display`, so these tests also
//! show that the `tracing` feature asks for none.

use resilience::retry;
use resilience_tests::{Fault, Outcome};
use std::future::{pending, ready};
use std::str::FromStr;

/// Fails with whichever error its caller asks for.
fn refuse<T, E: From<Fault>>() -> Result<T, E> {
    Err(Fault::Rejected.into())
}

#[derive(Debug, PartialEq)]
struct Never;

impl FromStr for Never {
    type Err = Fault;

    fn from_str(_: &str) -> Outcome<Self> {
        refuse()
    }
}

#[tokio::test(start_paused = true)]
async fn the_whole_result_may_be_inferred_later() {
    let timed: Outcome = retry!(retries = 1, timeout = 1s, async { pending().await }).await;
    let hedged: Outcome =
        retry!(retries = 1, timeout = 1s, hedge = 10ms, async { pending().await }).await;
    assert_eq!([timed, hedged], [Err(Fault::TimedOut), Err(Fault::TimedOut)]);
}

#[tokio::test(start_paused = true)]
#[expect(clippy::useless_conversion, reason = "it leaves the type open")]
async fn any_tail_may_leave_its_error_type_open() {
    use Result::Err as Failure;
    let rejected = || Err::<(), _>(Fault::Rejected);
    let results: [Outcome; 10] = [
        retry!(async { refuse() }).await,
        retry!(async { ready(refuse()).await }).await,
        retry!(async { rejected().or_else(|_| refuse()) }).await,
        retry!(async { None.ok_or(Fault::Rejected.into()) }).await,
        retry!(async { Err::<(), _>(From::from(Fault::Rejected)) }).await,
        retry!(async { Failure(From::from(Fault::Rejected)) }).await,
        retry!(async { [refuse::<(), _>()].into_iter().collect::<Result<(), _>>() }).await,
        retry!(attempt = n, async { if n == 0 { Ok(()) } else { refuse() } }).await,
        retry!(retry_if = |_| false, async { refuse() }).await,
        retry!(blocking, backoff = none, { refuse() }),
    ];
    assert_eq!(results.to_vec(), vec![Err(Fault::Rejected); 10]);
}

#[test]
fn the_error_type_may_follow_from_the_values() {
    fn parse() -> Outcome<Never> {
        let parsed = retry!(blocking, retries = 0, { "".parse() })?;
        Ok(parsed)
    }
    assert_eq!(parse(), Err(Fault::Rejected));
}

#[test]
fn a_part_of_the_error_type_may_be_inferred_later() {
    let result: Result<(), Box<Fault>> =
        retry!(blocking, retries = 0, { refuse().map_err(Box::new) });
    assert_eq!(result, Err(Box::new(Fault::Rejected)));
}

#[test]
fn the_error_type_may_be_a_parameter_without_bounds() {
    fn call<E: From<Fault>>() -> Result<(), E> {
        let result = retry!(blocking, retries = 0, { refuse() });
        result.inspect(|()| unreachable!())
    }
    assert_eq!(call(), Err(Fault::Rejected));
}

#[test]
#[expect(unreachable_code)]
fn the_error_type_may_be_left_to_the_compilers_fallback() {
    let number = retry!(blocking, retries = 0, { None::<()>.ok_or(7) });
    let bare =
        retry!(blocking, attempt = n, { if n == 1 { Ok(n) } else { Err(panic!("retried")) } });
    assert_eq!((number, bare.ok()), (Err(7), Some(1)));
}

#[cfg(feature = "integrations")]
mod with_features {
    use super::*;
    use futures::{StreamExt, stream};
    use resilience::retry_stream;
    use std::io::{Read, Seek};
    use std::sync::Arc;
    use tracing::instrument::WithSubscriber;

    #[tokio::test(start_paused = true)]
    async fn a_stream_may_learn_its_error_type_later() {
        let unopened = retry_stream!(on_break = reopen, retries = 1, async {
            refuse::<stream::Empty<_>, _>()
        });
        let broken = retry_stream!(on_break = reopen, retries = 1, async {
            ready(Ok(stream::iter([refuse()]))).await
        });
        let items: Vec<Outcome> = unopened.chain(broken).collect().await;
        assert_eq!(items, [Err(Fault::Rejected), Err(Fault::Rejected)]);
    }

    /// What the one event of a call says after its reason.
    async fn logged_error(call: impl Future) -> String {
        let mut file = Arc::new(tempfile::tempfile().unwrap());
        let subscriber = tracing_subscriber::fmt().with_ansi(false).with_writer(file.clone());
        // With one subscriber, tracing lets a test on another thread that has none mute a call site.
        let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
        call.with_subscriber(subscriber.finish()).await;
        let mut log = String::new();
        file.rewind().and_then(|()| file.read_to_string(&mut log)).unwrap();
        log.split_once(r#"reason="exhausted""#).expect(&log).1.trim().to_owned()
    }

    #[derive(Debug, thiserror::Error)]
    #[error("refused")]
    struct Refused(#[source] std::fmt::Error);

    impl From<Fault> for Refused {
        fn from(_: Fault) -> Self {
            Self(std::fmt::Error)
        }
    }

    struct Pointer(Refused);

    impl From<Fault> for Pointer {
        fn from(fault: Fault) -> Self {
            Self(fault.into())
        }
    }

    impl std::ops::Deref for Pointer {
        type Target = Refused;

        fn deref(&self) -> &Refused {
            &self.0
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_log_says_as_much_of_a_type_that_is_inferred_later() {
        macro_rules! known_and_inferred {
            ($error:ty) => {{
                let known = retry!(retries = 0, async { ready(refuse::<(), $error>()).await });
                let inferred = async {
                    let _: Result<(), $error> = retry!(retries = 0, async { refuse() }).await;
                };
                [logged_error(known).await, logged_error(inferred).await]
            }};
        }
        let causes = format!(r#"causes="{}""#, std::fmt::Error);
        let both = format!(r#"error="refused" {causes}"#);
        assert_eq!(known_and_inferred!(Refused), [both.as_str(); 2]);
        assert_eq!(known_and_inferred!(Pointer), [causes.as_str(); 2]);
        assert_eq!(known_and_inferred!(Fault), [""; 2]);
    }

    /// Its impl of `Error` needs a `'static` type.
    #[derive(Debug, PartialEq)]
    struct Context<E>(E);

    impl<E> std::fmt::Display for Context<E> {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("context")
        }
    }

    impl<E: std::fmt::Debug + 'static> std::error::Error for Context<E> {}

    #[tokio::test(start_paused = true)]
    async fn a_block_that_ends_in_a_variable_is_not_searched_for_text() {
        let text = String::from("borrowed");
        let fail = || Err::<(), _>(Context(text.as_str()));
        let call = retry!(retries = 0, async {
            let result = fail();
            assert_eq!(result, Err(Context("borrowed")));
            result
        });
        assert_eq!(logged_error(call).await, "");
    }
}
