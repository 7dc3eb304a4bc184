//! I/O errors, this crate's own, and errors that wrap them.

use resilience::Verdict::{Fail, Retry, Stop};
use resilience::{Classify, Verdict, retry};
use resilience_tests::{closed_port, millis};
use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

fn verdicts(error: &impl Classify) -> (Verdict, Verdict) {
    (resilience::transient(error), resilience::unsent(error))
}

async fn refused() -> io::Error {
    TcpStream::connect(closed_port().local_addr().unwrap()).await.unwrap_err()
}

#[tokio::test]
async fn real_io_errors() {
    assert_eq!(verdicts(&refused().await), (Retry, Retry));

    let listener = closed_port().listen(1).unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    drop(listener.accept().await.unwrap());
    assert_eq!(verdicts(&client.read_u8().await.unwrap_err()), (Retry, Fail));

    // An empty name fails in the resolver itself, without a query.
    assert_eq!(verdicts(&TcpStream::connect(":80").await.unwrap_err()), (Retry, Retry));

    let folder = tempfile::tempdir().unwrap();
    assert_eq!(verdicts(&std::fs::read(folder.path().join("absent")).unwrap_err()), (Stop, Stop));
}

#[test]
fn io_errors_that_loopback_cannot_provoke() {
    use ErrorKind::*;
    for kind in [AddrNotAvailable, HostUnreachable, NetworkDown, NetworkUnreachable, ResourceBusy] {
        assert_eq!(verdicts(&io::Error::from(kind)), (Retry, Fail));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn os_errors_without_a_kind() {
    const EHOSTDOWN: i32 = 112;
    const EBADF: i32 = 9;
    assert_eq!(verdicts(&io::Error::from_raw_os_error(EHOSTDOWN)), (Retry, Fail));
    assert_eq!(verdicts(&io::Error::from_raw_os_error(EBADF)), (Stop, Stop));
}

#[tokio::test]
async fn the_first_known_error_in_the_chain_decides() {
    let wrapped = anyhow::Error::new(refused().await).context("connecting").context("starting");
    assert_eq!(verdicts(&wrapped), (Retry, Retry));
    let boxed: Box<dyn Error + Send + Sync> = wrapped.into();
    assert_eq!(verdicts(&boxed), (Retry, Retry));
    assert_eq!(verdicts(&(boxed as Box<dyn Error>)), (Retry, Retry));

    let invalid =
        io::Error::new(ErrorKind::InvalidData, anyhow::Error::new(refused().await).context("x"));
    assert_eq!(verdicts(&(Box::new(invalid) as Box<dyn Error + Send>)), (Stop, Stop));
    assert_eq!(verdicts(&anyhow::anyhow!("connection refused")), (Stop, Stop));
}

#[tokio::test]
async fn a_cause_is_seen_inside_wrappers_whose_source_skips_it() {
    type Boxed = Box<dyn Error + Send + Sync>;
    type Wrap = fn(io::Error) -> anyhow::Error;
    let wrappers: [(&str, Wrap); 7] = [
        ("io::Error", |cause| io::Error::other(cause).into()),
        ("two io::Errors", |cause| io::Error::other(io::Error::other(cause)).into()),
        ("Box", |cause| Box::new(cause).into()),
        ("Arc", |cause| Arc::new(cause).into()),
        ("Arc<dyn Error>", |cause| (Arc::new(cause) as Arc<dyn Error + Send + Sync>).into()),
        ("Box<dyn Error>", |cause| anyhow::anyhow!(Boxed::from(cause))),
        ("Arc in an io::Error", |cause| io::Error::other(Arc::new(cause)).into()),
    ];
    for (name, wrap) in wrappers {
        assert_eq!(verdicts(&wrap(refused().await).context("x")), (Retry, Retry), "{name}");
        assert_eq!(verdicts(&wrap(ErrorKind::BrokenPipe.into())), (Retry, Fail), "{name}");
        assert_eq!(verdicts(&wrap(io::Error::other("text"))), (Stop, Stop), "{name}");
    }
    assert_eq!(verdicts(&Arc::new(refused().await)), (Retry, Retry));
    assert_eq!(verdicts(&io::Error::new(ErrorKind::InvalidData, refused().await)), (Stop, Stop));
    assert_eq!(verdicts(&io::Error::new(ErrorKind::TimedOut, refused().await)), (Retry, Fail));
}

#[tokio::test(start_paused = true)]
async fn our_own_errors_are_judged_alike_in_any_wrapper() {
    let hang = std::future::pending::<Result<(), resilience::Error>>;
    let breaker = resilience::CircuitBreaker::new(1, millis(1));
    breaker.force_open();
    for (result, expected) in [
        (retry!(retries = 0, timeout = 1s, async { hang().await }).await, (Retry, Fail)),
        (retry!(retries = 0, deadline = 1s, async { hang().await }).await, (Stop, Stop)),
        (retry!(retries = 0, breaker = breaker, async { hang().await }).await, (Fail, Fail)),
    ] {
        let error = result.unwrap_err();
        assert_eq!(verdicts(&error), expected, "{error}");
        assert_eq!(verdicts(&io::Error::from(error.clone())), expected, "{error}");
        assert_eq!(verdicts(&anyhow::Error::new(error.clone())), expected, "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn tokios_timeout_is_transient() {
    let elapsed = tokio::time::timeout(millis(1), std::future::pending::<()>()).await.unwrap_err();
    assert_eq!(verdicts(&anyhow::Error::new(elapsed)), (Retry, Fail));
}
