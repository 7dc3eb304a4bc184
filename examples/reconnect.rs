//! Follows a feed that keeps hanging up, until Ctrl-C or for three seconds.

use resilience::resilient;
use std::io;
use std::net::SocketAddr;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::sleep;

// `stop_on` ends a wait. A running attempt is never cancelled, so it watches the signal itself.
#[resilient(
    retries = forever,
    backoff = exponential(100ms, 30s),
    jitter = equal,
    reset_after = 10s,
    retry_on = resilience::transient,
    stop_on = shutdown.wait_for(|stop| *stop),
    keep(shutdown),
    on_retry = |error, event| println!("{error}; reconnecting in {:.0?}", event.delay),
)]
async fn follow(
    feed: SocketAddr,
    mut shutdown: watch::Receiver<bool>,
    received: &mut Vec<String>,
) -> io::Result<()> {
    let mut lines = BufReader::new(TcpStream::connect(feed).await?).lines();
    loop {
        let line = tokio::select! {
            line = lines.next_line() => line?.ok_or(io::ErrorKind::UnexpectedEof)?,
            _ = shutdown.wait_for(|stop| *stop) => return Ok(()),
        };
        println!("received {line:?}");
        received.push(line);
    }
}

/// Sends each connection two messages, and hangs up.
async fn unreliable_feed(listener: TcpListener) -> io::Result<()> {
    for connection in 1.. {
        let (mut stream, _) = listener.accept().await?;
        for message in 1..=2 {
            stream.write_all(format!("message {connection}.{message}\n").as_bytes()).await?;
            sleep(Duration::from_millis(100)).await;
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn run(longest: Duration) -> io::Result<Vec<String>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let feed = listener.local_addr()?;
    tokio::spawn(unreliable_feed(listener));

    let (stop, shutdown) = watch::channel(false);
    tokio::spawn(async move {
        let _either = tokio::time::timeout(longest, tokio::signal::ctrl_c()).await;
        println!("shutting down");
        stop.send(true)
    });

    let mut received = Vec::new();
    match follow(feed, shutdown.clone(), &mut received).await {
        Err(error) if !*shutdown.borrow() => Err(error),
        _ => Ok(received),
    }
}

fn main() -> io::Result<()> {
    println!("stopped after {} messages", run(Duration::from_secs(3))?.len());
    Ok(())
}

#[test]
fn it_reconnects_and_then_stops() {
    let received = run(Duration::from_secs(1)).unwrap();
    assert_eq!(received[..3], ["message 1.1", "message 1.2", "message 2.1"]);
}
