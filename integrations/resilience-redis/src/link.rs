//! One limit's connection to Redis, and the way back when that is lost.
//!
//! ```text
//!   shared ---- an exchange fails, or takes too long ----> away: `Estimate` responds
//!          <--- an empty order gets through --------------
//! ```

use crate::estimate::Estimate;
use crate::script::{self, Belief, PROCESS_IDS, Quota, Reply};
use crate::share::Share;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, RedisResult};
use resilience::store::{Delivery, Order, Store};
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant, SystemTime};
use tracing::instrument::WithSubscriber;

/// Callers wait for Redis no longer than this, nor than their deadline divided by the next number.
const LONGEST_WAIT: Duration = Duration::from_millis(250);
const WAITS_PER_DEADLINE: u32 = 4;
/// A shorter wait would take a busy machine for an outage.
const SHORTEST_WAIT: Duration = Duration::from_millis(10);
const BETWEEN_PROBES: Duration = Duration::from_millis(100);
/// Nobody waits for a probe, so it has the time for a slow handshake.
const PROBE_CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Link {
    client: Client,
    pub(crate) key: String,
    process: u64,
    state: Mutex<State>,
}

pub(crate) struct State {
    pub(crate) connection: Option<MultiplexedConnection>,
    pub(crate) outage: Option<Outage>,
    pub(crate) processes: u32,
    estimate: Estimate,
    share: Share,
}

pub(crate) struct Outage {
    pub(crate) cause: String,
    /// The share is not forgotten, however long the outage lasts.
    since: Instant,
}

impl State {
    pub(crate) fn share(&self) -> f64 {
        let now = self.outage.as_ref().map_or_else(Instant::now, |outage| outage.since);
        self.share.recent(now).unwrap_or(1.0 / f64::from(self.processes))
    }

    fn belief(&mut self, order: &Order) -> Belief {
        let share = self.share();
        self.estimate.belief(Quota::of(order), share, Instant::now())
    }
}

impl Link {
    pub(crate) fn new(client: Client, key: String) -> Self {
        let (estimate, share) = (Estimate::new(Instant::now()), Share::default());
        let state = State { connection: None, outage: None, processes: 1, estimate, share };
        Self { client, key, process: rand::random_range(PROCESS_IDS), state: state.into() }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let without_timeouts =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        self.client.get_multiplexed_async_connection_with_config(&without_timeouts).await
    }

    /// Keeps the connection if the order gets through.
    async fn send(&self, mut over: MultiplexedConnection, order: &Order) -> RedisResult<Reply> {
        let belief = self.state().belief(order);
        let reply = script::exchange(&mut over, &self.key, self.process, order, belief).await?;
        self.state().connection = Some(over);
        Ok(reply)
    }

    /// Redis closes a connection that is idle for long, and that is no outage.
    async fn send_or_reconnect(&self, order: &Order) -> RedisResult<Reply> {
        let Some(connection) = self.state().connection.clone() else {
            return self.send(self.connect().await?, order).await;
        };
        match self.send(connection, order).await {
            Err(error) if error.is_connection_dropped() => {
                // It may have arrived, and tokens must not be given back twice.
                let mut again = order.clone();
                again.refund = again.refund.min(0);
                self.send(self.connect().await?, &again).await
            }
            outcome => outcome,
        }
    }

    fn follow(&self, order: &Order, reply: &Reply) {
        let (mut state, now) = (self.state(), Instant::now());
        let own = order.costs.iter().take(reply.delivery.granted).copied().map(f64::from).sum();
        state.share.record(own, reply.taken, now);
        state.estimate.follow(reply, now);
    }

    fn go_on_alone(self: &Arc<Self>, cause: String, order: &Order, patience: Duration) {
        let (mut state, key) = (self.state(), &self.key);
        let share = state.share();
        (state.connection, state.outage) =
            (None, Some(Outage { cause: cause.clone(), since: Instant::now() }));
        drop(state);
        tracing::warn!(?key, error = ?cause, share, "Redis cannot be used, so this process goes on at its share of the quota");

        let mut probe = order.clone();
        (probe.costs, probe.refund, probe.pause) = (Vec::new(), 0, Duration::ZERO);
        tokio::spawn(rejoin(Arc::downgrade(self), probe, patience).with_current_subscriber());
    }
}

/// The probe is a whole exchange, since a server may take connections and still refuse the script.
async fn rejoin(link: Weak<Link>, probe: Order, patience: Duration) {
    loop {
        tokio::time::sleep(until_next_probe()).await;
        let Some(link) = link.upgrade() else { return };
        let Ok(connection) = within(PROBE_CONNECT_TIMEOUT, link.connect()).await else { continue };
        if within(patience, link.send(connection, &probe)).await.is_ok() {
            tracing::info!(key = ?link.key, "Redis is back, so the quota is shared again");
            link.state().outage = None;
            return;
        }
    }
}

/// All processes probe at the same moments of the calendar's clock. While only some have rejoined, those
/// would use the whole quota and the others their shares on top.
fn until_next_probe() -> Duration {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    BETWEEN_PROBES - Duration::from_nanos((now.as_nanos() % BETWEEN_PROBES.as_nanos()) as u64)
}

async fn within<T>(limit: Duration, work: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    let timed_out =
        |_| std::io::Error::new(ErrorKind::TimedOut, format!("no response in {limit:?}"));
    tokio::time::timeout(limit, work).await.map_err(timed_out)?
}

pub(crate) struct RedisStore(pub(crate) Arc<Link>);

impl Store for RedisStore {
    async fn exchange(&mut self, order: &Order) -> Delivery {
        let link = &self.0;
        if link.state().outage.is_none() {
            let of_deadline =
                order.deadline.map_or(Duration::MAX, |time| time / WAITS_PER_DEADLINE);
            let patience = of_deadline.clamp(SHORTEST_WAIT, LONGEST_WAIT);
            match within(patience, link.send_or_reconnect(order)).await {
                Ok(reply) => {
                    link.follow(order, &reply);
                    return reply.delivery;
                }
                Err(error) => link.go_on_alone(error.to_string(), order, patience),
            }
        }
        let mut state = link.state();
        let share = state.share();
        state.estimate.exchange(order, share, Instant::now())
    }
}
