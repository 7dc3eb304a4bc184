//! One limit's dealings with Redis.
//!
//! Each exchange with Redis is a *flight*: a task of its own, which runs to its end whoever waits for it.
//! Callers that cannot wait any longer are lent tokens, and so are all during an outage.

use crate::SharedStatus;
use crate::ledger::{Ledger, sum};
use crate::probe;
use crate::script::{Reply, Request, delivery};
use crate::server::{Server, TIMEOUT};
use crate::worker::lock;
use resilience::store::{Delivery, Order, Store};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::Notify;
use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, dispatcher};

/// Callers wait this much longer than the last response took, but no longer than their deadline divided by the next number.
const LONGEST_DELAY: Duration = Duration::from_millis(250);
const WAITS_PER_DEADLINE: u32 = 4;
/// A shorter wait would take a busy machine for a slow Redis.
const SHORTEST_WAIT: Duration = Duration::from_millis(10);
/// An order is handed back after this long, since a caller with a shorter deadline may have come.
const LONGEST_ORDER: Duration = Duration::from_millis(50);

pub(crate) struct Link {
    server: Arc<Server>,
    pub(crate) key: String,
    /// That of the thread that made the limit. Without one it is the global log, which may be set later.
    log: Option<Dispatch>,
    state: Mutex<State>,
    landed: Notify,
    /// Wakes the thread that drops the limit.
    settled: Condvar,
}

struct State {
    ledger: Ledger,
    /// What started it.
    outage: Option<String>,
    has_reply: bool,
    flight: Option<Flight>,
    /// The reply for the callers that wait, until the next order fetches it.
    answer: Option<Answer>,
    has_waiters: bool,
    /// Another flight must follow, even with no news and no costs.
    needs_flight: bool,
    is_dropped: bool,
}

struct Flight {
    since: Instant,
    /// It changes the count or reports a pause.
    matters: bool,
    /// Callers have stopped waiting for it.
    is_overdue: bool,
}

struct Answer {
    tokens: f64,
    /// The first cost that was not granted, and when it is due.
    put_off: Option<(u32, Duration)>,
}

impl Link {
    pub(crate) fn new(server: Arc<Server>, key: String) -> Arc<Self> {
        let state = State {
            ledger: Ledger::new(Instant::now()),
            outage: None,
            has_reply: false,
            flight: None,
            answer: None,
            has_waiters: false,
            needs_flight: false,
            is_dropped: false,
        };
        let log = dispatcher::get_default(|log| (!log.is::<NoSubscriber>()).then(|| log.clone()));
        let link = Arc::new(Self {
            server,
            key,
            log,
            state: state.into(),
            landed: Notify::new(),
            settled: Condvar::new(),
        });
        link.server.add(&link);
        link
    }

    pub(crate) fn set_processes(&self, count: u32) {
        lock(&self.state).ledger.processes = count;
    }

    pub(crate) fn is_away(&self) -> bool {
        lock(&self.state).outage.is_some()
    }

    pub(crate) fn status(&self) -> SharedStatus {
        if self.server.was_left_behind_by_fork() {
            // `resilience` then gives it a tenth.
            let error = Some("the limit was made before a fork".to_owned());
            return SharedStatus { connected: false, error, share: 0.1 };
        }
        let state = lock(&self.state);
        let overdue = state.flight.as_ref().filter(|flight| flight.is_overdue);
        let error =
            (state.outage.clone()).or_else(|| self.server.state().outage.clone()).or_else(|| {
                overdue.map(|flight| format!("no response in {:.0?}", flight.since.elapsed()))
            });
        let connected = state.has_reply && error.is_none();
        SharedStatus { connected, error, share: state.ledger.share(Instant::now()) }
    }

    pub(crate) fn log(&self, event: impl FnOnce(&str)) {
        match &self.log {
            Some(log) => dispatcher::with_default(log, || event(&self.key)),
            None => event(&self.key),
        }
    }

    /// The server can be used again, and may have restarted.
    pub(crate) fn rejoin(self: &Arc<Self>) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        let was_away = state.outage.take().is_some();
        state.ledger.set_away(false, now);
        if was_away || state.flight.is_none() && state.ledger.remembers_spending(now) {
            state.needs_flight = true;
            self.report(&mut state, now);
        }
    }

    /// Blocks until the store has had its last order, and Redis has what matters of it.
    pub(crate) fn wait_until_settled(&self) {
        let is_unsettled = |state: &mut State| {
            let is_on_its_way = |flight: &Flight| flight.matters || state.ledger.has_news();
            !state.is_dropped || state.flight.as_ref().is_some_and(is_on_its_way)
        };
        if !self.server.was_left_behind_by_fork() {
            drop(self.settled.wait_timeout_while(lock(&self.state), TIMEOUT, is_unsettled));
        }
    }

    /// Gives the delivery, or else the time at which the callers stop waiting for Redis.
    fn respond(self: &Arc<Self>, order: &Order, now: Instant) -> Result<Delivery, Instant> {
        let (server_outage, round_trip) = {
            let server = self.server.state();
            (server.outage.clone(), server.round_trip)
        };
        server_outage.into_iter().for_each(|cause| self.go_away(cause));
        let state = &mut *lock(&self.state);
        state.has_waiters = false;
        if let Some(delivery) = state.hand_out(order, now) {
            // While a cost is put off, its next order carries the news, and keeps its position.
            if delivery.granted == order.costs.len() {
                self.report(state, now);
            }
            return Ok(delivery);
        }
        if state.outage.is_none() && !order.costs.is_empty() {
            let flight = self.flight(state, &order.costs, now);
            let of_deadline = order.deadline.map_or(TIMEOUT, |time| time / WAITS_PER_DEADLINE);
            let patience = of_deadline.clamp(SHORTEST_WAIT, round_trip + LONGEST_DELAY);
            let overdue_at = flight.since + patience;
            flight.is_overdue |= overdue_at <= now;
            if now < overdue_at {
                state.has_waiters = true;
                return Err(overdue_at);
            }
        }
        let delivery = state.ledger.lend(order, now);
        // Redis must hear that nobody waits for it, or it would keep tokens back from the other processes.
        state.needs_flight = true;
        self.report(state, now);
        Ok(delivery)
    }

    /// Sends what is to be told, unless callers wait, whose next flight carries it.
    fn report(self: &Arc<Self>, state: &mut State, now: Instant) {
        let has_reason = state.needs_flight || state.ledger.has_news();
        if has_reason && !state.has_waiters && state.outage.is_none() {
            self.flight(state, &[], now);
        }
    }

    /// The flight that is under way, or else a new one for these costs.
    fn flight<'a>(
        self: &Arc<Self>,
        state: &'a mut State,
        costs: &[u32],
        now: Instant,
    ) -> &'a mut Flight {
        state.flight.get_or_insert_with(|| {
            let matters = state.ledger.has_news() || !costs.is_empty();
            let (link, mut request) = (Arc::clone(self), state.ledger.request(costs.to_vec(), now));
            state.needs_flight = false;
            tokio::spawn(async move {
                let outcome = link.server.exchange(&link.key, &mut request).await;
                link.land(&request, outcome);
            });
            Flight { since: now, matters, is_overdue: false }
        })
    }

    fn land(self: &Arc<Self>, request: &Request, outcome: Result<Reply, String>) {
        let reply = outcome.map_err(|cause| self.go_away(cause));
        let (mut state, now) = (lock(&self.state), Instant::now());
        state.flight = None;
        match reply {
            Ok(reply) => state.receive(request, &reply, now),
            Err(()) => state.ledger.take_back(request),
        }
        self.report(&mut state, now);
        if state.is_dropped {
            self.settled.notify_all();
        }
        self.landed.notify_waiters();
    }

    fn go_away(&self, cause: String) {
        let (mut state, now) = (lock(&self.state), Instant::now());
        if state.outage.is_none() {
            (state.outage, state.has_reply) = (Some(cause.clone()), false);
            state.ledger.set_away(true, now);
            let share = state.ledger.share(now);
            drop(state);
            probe::start(&self.server, self, &cause, share);
        }
    }
}

impl State {
    fn receive(&mut self, request: &Request, reply: &Reply, now: Instant) {
        let Delivery { granted, next_in, .. } = reply.delivery;
        let tokens = sum(&request.costs, granted);
        if !self.has_waiters {
            self.ledger.give_back(tokens);
        } else if !request.costs.is_empty() {
            let put_off = request.costs.get(granted).map(|cost| (*cost, next_in));
            self.answer = Some(Answer { tokens, put_off });
        }
        self.ledger.follow(request, reply, now);
        self.has_reply = true;
    }

    /// The order may differ from the one that was sent, so tokens that it has no use for go back.
    fn hand_out(&mut self, order: &Order, now: Instant) -> Option<Delivery> {
        let (Answer { mut tokens, put_off }, mut granted) = (self.answer.take()?, 0);
        for cost in order.costs.iter().copied().map(f64::from) {
            if cost > tokens {
                break;
            }
            (tokens, granted) = (tokens - cost, granted + 1);
        }
        self.ledger.give_back(tokens);
        let next = order.costs.get(granted);
        self.needs_flight |= put_off.is_some() && next.is_none();
        let still_holds = put_off.filter(|(cost, _)| Some(cost) == next && !self.ledger.has_news());
        let next_in = still_holds.map_or(Duration::ZERO, |(_, next_in)| next_in);
        Some(delivery(granted, next_in, self.ledger.paused_for(now)))
    }
}

pub(crate) struct RedisStore(pub(crate) Arc<Link>);

impl Store for RedisStore {
    async fn exchange(&mut self, order: &Order) -> Delivery {
        let (link, mut now) = (&self.0, Instant::now());
        let hand_back_at = now + LONGEST_ORDER;
        lock(&link.state).ledger.note(order, now);
        loop {
            let landed = link.landed.notified();
            match link.respond(order, now) {
                Ok(delivery) => return delivery,
                Err(_) if hand_back_at <= now => return Delivery::default(),
                Err(overdue_at) => {
                    _ = tokio::time::timeout_at(overdue_at.min(hand_back_at).into(), landed).await;
                }
            }
            now = Instant::now();
        }
    }
}

impl Drop for RedisStore {
    fn drop(&mut self) {
        lock(&self.0.state).is_dropped = true;
        self.0.settled.notify_all();
    }
}
