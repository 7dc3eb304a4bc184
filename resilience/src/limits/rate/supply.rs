//! Says when a limit has something to order from its store, and takes the delivery.

use super::open_stock::go_alone;
use super::rate_limit::RateLimit;
use super::source::Source;
use super::stock::Stock;
use super::tokens::Tokens;
use crate::limits::queue::{Shared, Signal};
use crate::platform::clock::{self, Instant};
use crate::platform::sync::Arc;
use crate::platform::timer::Timer;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

/// An order covers so many waiters at most.
const LARGEST_ORDER: usize = 64;
/// The store is asked again this often while a waiter is first, since another process may have given
/// tokens back. It is asked as often during a pause, so that one which has lost that can be reminded.
const LONGEST_SILENCE: Duration = Duration::from_millis(500);

/// A store that has panicked gets its next order after this long.
const REST_AFTER_PANIC: Duration = Duration::from_secs(1);

/// What one process asks of a [`Store`](crate::store::Store), and what it has to report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Order {
    /// The quota earns this many tokens in each `period`.
    pub count: u32,
    /// If it is zero, there is no limit, and only pauses hold attempts back.
    pub period: Duration,
    /// The most tokens that the quota holds.
    pub burst: u32,
    /// Tokens to give back before anything else, or below zero to take.
    pub refund: i64,
    /// A pause that the server has asked for, or zero.
    pub pause: Duration,
    /// The costs of the first few attempts that wait, in the order in which to serve them. It is empty
    /// when none waits any more.
    pub costs: Vec<u32>,
    /// The shortest `deadline` among those attempts. A store that is slow should answer from an
    /// estimate well within it.
    pub deadline: Option<Duration>,
}

/// A [`Store`](crate::store::Store)'s response to an [`Order`]. Start from its default.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Delivery {
    /// How many of the order's costs, from the first, have been taken from the quota.
    pub granted: usize,
    /// When to order again for the first cost that was not.
    pub next_in: Duration,
    /// What is left of a pause that any process has reported.
    pub paused_for: Duration,
}

pub(crate) struct Supply {
    limit: Arc<Shared<Tokens>>,
    news: Arc<Signal>,
    /// The cost that the store last put off, and when it will be due.
    put_off: Option<(u32, Instant)>,
    /// When to ask even if nothing has changed.
    ask_at: Option<Instant>,
}

impl Supply {
    /// From now on, `limit` gets its tokens from here.
    pub(crate) fn of(limit: &mut RateLimit) -> Self {
        let news = Arc::new(Signal::new());
        limit.set_stock(Stock::new(Arc::clone(&news)));
        let limit = Arc::clone(limit.shared());
        // The first order is empty, and lets the store connect before anybody waits for it.
        Self { limit, news, put_off: None, ask_at: Some(clock::now()) }
    }

    /// `None` once the limit has been dropped, and the store has been told everything.
    pub(crate) async fn next_order(&mut self) -> Option<Order> {
        loop {
            let (limit, now) = (Arc::clone(&self.limit), clock::now());
            match limit.update(|tokens| self.order_if_due(tokens, now)) {
                Ok(order) => return Some(order),
                Err(Idle { is_closed: true }) => return None,
                Err(Idle { is_closed: false }) => {}
            }
            let mut timer = pin!(Timer::at(self.ask_at));
            poll_fn(|task| match self.news.poll(task) {
                Poll::Pending => timer.as_mut().poll(task),
                raised => raised,
            })
            .await;
        }
    }

    fn order_if_due(&mut self, tokens: &mut Tokens, now: Instant) -> Result<Order, Idle> {
        let is_paused = !tokens.pause_left(now).is_zero();
        let Tokens { source: Source::Store(stock), demand, queue, rate, .. } = tokens else {
            return Err(Idle { is_closed: true });
        };
        if rate.is_closed() {
            (self.put_off, self.ask_at) = (None, None);
            return Err(Idle { is_closed: stock.is_closed });
        }
        // Tokens that were kept through a pause would start their attempts all at once.
        stock.give_back_all_but(if is_paused { 0 } else { demand.total() });
        let (mut held, mut costs, mut deadline) = (stock.held, Vec::new(), None);
        for need in demand.starting_with(queue.next()) {
            let covered = held.min(need.cost.into());
            held -= covered;
            if covered < need.cost.into() {
                costs.push(need.cost - covered as u32);
                deadline = deadline.into_iter().chain(need.time_to_deadline).min();
            }
            if costs.len() == LARGEST_ORDER {
                break;
            }
        }

        let is_same_waiter = costs.first() == self.put_off.as_ref().map(|(cost, _)| cost);
        let has_news = stock.unreported_refund != 0 || !stock.unreported_pause.is_zero();
        if is_same_waiter && !has_news && self.ask_at.is_none_or(|at| now < at) {
            return Err(Idle { is_closed: stock.is_closed && costs.is_empty() });
        }
        if !is_same_waiter || self.put_off.is_some_and(|(_, due)| due <= now) {
            stock.put_off = None;
        }
        Ok(Order {
            count: rate.count,
            period: rate.period,
            burst: rate.burst,
            refund: std::mem::take(&mut stock.unreported_refund),
            pause: std::mem::take(&mut stock.unreported_pause),
            costs,
            deadline,
        })
    }

    /// The limit goes on alone for a while, and then waits for the store again.
    pub(crate) async fn rest_after_panic(&mut self) {
        go_alone(&self.limit, "it has panicked");
        let mut timer = pin!(Timer::at(Some(clock::now() + REST_AFTER_PANIC)));
        poll_fn(|task| timer.as_mut().poll(task)).await;
        self.limit.lock().source.set_alone(false);
    }

    pub(crate) fn deliver(&mut self, order: &Order, delivery: Delivery) {
        let (granted, put_off) = order.costs.split_at(delivery.granted.min(order.costs.len()));
        let (now, next_in) = (clock::now(), delivery.next_in.min(clock::FAR_FUTURE));
        self.put_off = put_off.first().map(|cost| (*cost, now + next_in));
        let of_pause = (delivery.paused_for > LONGEST_SILENCE).then_some(LONGEST_SILENCE);
        let silence = self.put_off.map(|_| next_in.min(LONGEST_SILENCE)).or(of_pause);
        self.ask_at = silence.map(|silence| now + silence);
        self.limit.update(|tokens| {
            tokens.pause(delivery.paused_for, now);
            if let Some(stock) = tokens.source.stock() {
                stock.put_off = put_off.first().map(|cost| (*cost, next_in));
                if !granted.is_empty() {
                    stock.held += granted.iter().copied().map(u64::from).sum::<u64>();
                    stock.unused_for = Duration::ZERO;
                }
            }
            tokens.wake_head_unless(None);
        });
    }
}

/// Without this, callers would wait for ever once the supply's task or its runtime has ended.
impl Drop for Supply {
    fn drop(&mut self) {
        if self.limit.lock().source.stock().is_some_and(|stock| !stock.is_closed) {
            go_alone(&self.limit, "its task has ended");
        }
    }
}

struct Idle {
    is_closed: bool,
}
