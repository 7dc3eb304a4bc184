//! Calls `exchange.lua`, which makes every decision on the server.

use redis::aio::MultiplexedConnection;
use redis::{RedisResult, Script};
use resilience::store::{Delivery, Order};
use std::sync::LazyLock;
use std::time::Duration;

static EXCHANGE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("exchange.lua")));

const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// Lua's numbers are exact up to 2⁵³. The children of a `fork` draw the same random numbers, but differ in their ids.
pub(crate) fn random_process() -> u64 {
    rand::random_range(0..1 << 53) ^ u64::from(std::process::id())
}

#[derive(Clone)]
pub(crate) struct Connection {
    /// Counts this process's connections to the server, from 1.
    pub(crate) number: u64,
    pub(crate) commands: MultiplexedConnection,
}

/// An order's settings, as the arithmetic needs them.
#[derive(Clone, Copy)]
pub(crate) struct Quota {
    pub(crate) per_second: f64,
    pub(crate) burst: f64,
}

impl Quota {
    pub(crate) const UNLIMITED: Self = Self { per_second: 1e15, burst: 1e12 };

    pub(crate) fn of(order: &Order) -> Self {
        if order.period.is_zero() {
            return Self::UNLIMITED;
        }
        let per_second = f64::from(order.count) / order.period.as_secs_f64();
        Self { per_second, burst: order.burst.into() }
    }
}

/// What one run of the script is told.
pub(crate) struct Request {
    pub(crate) process: u64,
    pub(crate) quota: Quota,
    /// Tokens to give back, or below zero to take.
    pub(crate) refund: f64,
    pub(crate) pause: Duration,
    pub(crate) belief: Belief,
    pub(crate) costs: Vec<u32>,
}

/// What this process remembers of the quota, for a server that has lost it.
#[derive(Clone, Copy)]
pub(crate) struct Belief {
    pub(crate) level: f64,
    pub(crate) taken: f64,
    pub(crate) paused_for: Duration,
    /// The number of the connection over which it learnt this.
    pub(crate) connection: u64,
}

pub(crate) struct Reply {
    pub(crate) delivery: Delivery,
    /// The tokens that the quota holds now. In debt it is below zero.
    pub(crate) level: f64,
    /// The tokens that all processes have taken since the key was made.
    pub(crate) taken: f64,
    pub(crate) connection: u64,
}

pub(crate) async fn exchange(
    connection: &mut Connection,
    key: &str,
    request: &Request,
) -> RedisResult<Reply> {
    let Request { process, quota, refund, pause, belief, ref costs } = *request;
    let microseconds = |time: Duration| time.as_secs_f64() * MICROSECONDS_PER_SECOND;
    let (granted, next_in, paused_for, level, taken) = EXCHANGE
        .key(key)
        .arg((process, quota.per_second / MICROSECONDS_PER_SECOND, quota.burst))
        .arg((refund, microseconds(pause)))
        .arg((belief.level, microseconds(belief.paused_for), belief.taken))
        .arg(belief.connection != connection.number)
        .arg(costs)
        .invoke_async::<(usize, f64, f64, f64, f64)>(&mut connection.commands)
        .await?;
    let [next_in, paused_for] =
        [next_in, paused_for].map(|time| seconds(time / MICROSECONDS_PER_SECOND));
    Ok(Reply {
        delivery: delivery(granted, next_in, paused_for),
        level,
        taken,
        connection: connection.number,
    })
}

/// Changes nothing, and fails wherever an exchange would.
pub(crate) async fn probe(connection: &mut Connection, key: &str) -> RedisResult<()> {
    EXCHANGE.key(key).invoke_async(&mut connection.commands).await
}

pub(crate) fn delivery(granted: usize, next_in: Duration, paused_for: Duration) -> Delivery {
    let mut delivery = Delivery::default();
    (delivery.granted, delivery.next_in, delivery.paused_for) = (granted, next_in, paused_for);
    delivery
}

/// No wait is longer than this, so any can be added to an instant.
pub(crate) fn seconds(seconds: f64) -> Duration {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
    Duration::try_from_secs_f64(seconds.max(0.0)).map_or(CENTURY, |time| time.min(CENTURY))
}
