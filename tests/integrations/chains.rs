//! I/O errors, this crate's own, and errors that wrap them.

use resilience::Verdict::{Fail, Retry, Stop};
use resilience::{Classify, Verdict, retry};
use resilience_tests::closed_port;
use std::error::Error;
use std::io::{self, ErrorKind};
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

    let folder = tempfile::tempdir().unwrap();
    assert_eq!(verdicts(&std::fs::read(folder.path().join("absent")).unwrap_err()), (Stop, Stop));
}

#[test]
fn io_errors_that_loopback_cannot_provoke() {
    use ErrorKind::{HostUnreachable, NetworkDown, NetworkUnreachable, ResourceBusy};
    assert_eq!(verdicts(&io::Error::from(ErrorKind::AddrNotAvailable)), (Retry, Retry));
    for kind in [HostUnreachable, NetworkDown, NetworkUnreachable, ResourceBusy] {
        assert_eq!(verdicts(&io::Error::from(kind)), (Retry, Fail));
    }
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

#[tokio::test(start_paused = true)]
async fn of_our_own_errors_only_a_timeout_is_transient() {
    let hang = std::future::pending::<anyhow::Result<()>>;
    let timed_out = retry!(retries = 0, timeout = 1s, async { hang().await }).await.unwrap_err();
    assert_eq!(verdicts(&timed_out), (Retry, Fail));
    let late = retry!(retries = 0, deadline = 1s, async { hang().await }).await.unwrap_err();
    assert_eq!(verdicts(&late), (Stop, Stop));
}
