//! What the tests share: a pretend service that records its use on tokio's clock.

mod arbitrary;
#[cfg(doctest)]
mod manual;

pub use arbitrary::{any_duration, any_policy};

use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::net::TcpSocket;
use tokio::time::Instant;

/// An error without `Display`, as some users' errors are.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The request with this number, from 1, failed.
    Down(u32),
    Rejected,
    TimedOut,
    DeadlineExceeded,
    CircuitOpen,
    Limited,
    Injected,
    Cancelled,
}

pub type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    pub fn may_pass(&self) -> bool {
        *self != Self::Rejected
    }
}

impl From<resilience::Error> for Fault {
    fn from(error: resilience::Error) -> Self {
        match error {
            resilience::Error::TimedOut { .. } => Self::TimedOut,
            resilience::Error::DeadlineExceeded { .. } => Self::DeadlineExceeded,
            resilience::Error::Limited { .. } => Self::Limited,
            resilience::Error::Injected { .. } => Self::Injected,
            resilience::Error::Cancelled { .. } => Self::Cancelled,
            _ => Self::CircuitOpen,
        }
    }
}

/// Clones share one record.
#[derive(Clone)]
pub struct Service {
    started: Instant,
    record: Arc<Mutex<Record>>,
}

#[derive(Default)]
struct Record {
    arrivals: Vec<u64>,
    log: Vec<String>,
}

impl Default for Service {
    fn default() -> Self {
        Self { started: Instant::now(), record: Arc::default() }
    }
}

impl Service {
    /// Records a request, and returns its number.
    pub fn arrive(&self) -> u32 {
        self.record.lock().unwrap().arrivals.push(self.clock());
        self.requests()
    }

    pub fn down<T>(&self) -> Outcome<T> {
        Err(Fault::Down(self.arrive()))
    }

    /// Fails the first `failures` requests.
    pub fn up_after(&self, failures: u32) -> Outcome {
        let number = self.arrive();
        if number > failures { Ok(()) } else { Err(Fault::Down(number)) }
    }

    pub async fn hang<T>(&self) -> T {
        self.arrive();
        std::future::pending().await
    }

    pub fn requests(&self) -> u32 {
        self.record.lock().unwrap().arrivals.len().try_into().unwrap()
    }

    /// Milliseconds since the service started.
    pub fn clock(&self) -> u64 {
        self.started.elapsed().as_millis().try_into().unwrap()
    }

    /// When each request came, by [`clock`](Self::clock).
    pub fn arrivals(&self) -> Vec<u64> {
        self.record.lock().unwrap().arrivals.clone()
    }

    /// Milliseconds from each request to the next.
    pub fn waits(&self) -> Vec<u64> {
        let arrivals = &self.record.lock().unwrap().arrivals;
        arrivals.iter().skip(1).zip(arrivals).map(|(later, earlier)| later - earlier).collect()
    }

    pub fn log(&self, line: impl Display) {
        self.record.lock().unwrap().log.push(line.to_string());
    }

    pub fn logged(&self) -> Vec<String> {
        self.record.lock().unwrap().log.clone()
    }

    /// A value that logs its clones and drops.
    pub fn witness(&self, name: &str) -> Witness {
        Witness { service: self.clone(), name: name.to_owned() }
    }
}

pub struct Witness {
    service: Service,
    name: String,
}

impl Clone for Witness {
    fn clone(&self) -> Self {
        self.service.log(format_args!("clone {}", self.name));
        self.service.witness(&self.name)
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        self.service.log(format_args!("drop {}", self.name));
    }
}

/// A port that is ours, and refuses connections until the socket listens.
pub fn closed_port() -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    socket
}

pub const fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn sendable<T: Send>(value: T) -> T {
    value
}

/// Runs a function that always fails under these options. Gives its waits in milliseconds, and
/// why it gave up.
#[macro_export]
macro_rules! outage {
    ($($option:tt)*) => {{
        #[resilience::resilient(on_give_up = |_, event| *reason = Some(event.reason), $($option)*)]
        async fn call(
            service: &$crate::Service,
            reason: &mut Option<resilience::Reason>,
        ) -> $crate::Outcome {
            service.down()
        }
        let (service, mut reason) = ($crate::Service::default(), None);
        let result = call(&service, &mut reason).await;
        assert_eq!(result, Err($crate::Fault::Down(service.requests())));
        assert_eq!(service.clock(), service.waits().iter().sum::<u64>(), "waited to give up");
        (service.waits(), reason.unwrap())
    }};
}
