//! Calls `exchange.lua`, which makes every decision on the server.

use redis::aio::MultiplexedConnection;
use redis::{RedisResult, Script};
use resilience::store::{Delivery, Order};
use std::sync::LazyLock;
use std::time::Duration;

static EXCHANGE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("exchange.lua")));

/// Lua's numbers are exact up to 2⁵³.
pub(crate) const PROCESS_IDS: std::ops::Range<u64> = 0..1 << 53;
const MICROSECONDS_PER_SECOND: f64 = 1e6;

/// An order's settings, as the arithmetic needs them.
#[derive(Clone, Copy)]
pub(crate) struct Quota {
    pub(crate) per_second: f64,
    pub(crate) burst: f64,
}

impl Quota {
    pub(crate) fn of(order: &Order) -> Self {
        const UNLIMITED: Quota = Quota { per_second: 1e15, burst: 1e12 };
        if order.period.is_zero() {
            return UNLIMITED;
        }
        let per_second = f64::from(order.count) / order.period.as_secs_f64();
        Self { per_second, burst: order.burst.into() }
    }
}

/// What this process believes of the quota, for a server that has lost it or has missed something.
#[derive(Clone, Copy)]
pub(crate) struct Belief {
    pub(crate) level: f64,
    pub(crate) paused_for: Duration,
    /// It has let attempts start that the server does not know of.
    pub(crate) has_been_away: bool,
}

pub(crate) struct Reply {
    pub(crate) delivery: Delivery,
    /// The tokens that the quota holds now. In debt it is below zero.
    pub(crate) level: f64,
    /// The tokens that all processes have taken since the key was made.
    pub(crate) taken: f64,
}

pub(crate) async fn exchange(
    connection: &mut MultiplexedConnection,
    key: &str,
    process: u64,
    order: &Order,
    belief: Belief,
) -> RedisResult<Reply> {
    let quota = Quota::of(order);
    let microseconds = |time: Duration| time.as_secs_f64() * MICROSECONDS_PER_SECOND;
    let (granted, next_in, paused_for, level, taken) = EXCHANGE
        .key(key)
        .arg((process, quota.per_second / MICROSECONDS_PER_SECOND, quota.burst))
        .arg((order.refund, microseconds(order.pause)))
        .arg((belief.level, microseconds(belief.paused_for), belief.has_been_away))
        .arg(&order.costs)
        .invoke_async::<(usize, f64, f64, f64, f64)>(connection)
        .await?;
    let [next_in, paused_for] =
        [next_in, paused_for].map(|time| seconds(time / MICROSECONDS_PER_SECOND));
    Ok(Reply { delivery: delivery(granted, next_in, paused_for), level, taken })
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
