//! Keeps the retries of a throttled batch, so that they are not used up before its quota is back.
//!
//! Each success lets two attempts go, as in TCP's slow start. So a new window is filled within a few
//! round trips, and its end costs no more attempts than it has served.

use crate::limits::queue::{Id, Signal};
use crate::platform::clock::{FAR_FUTURE, Instant};
use crate::platform::sync::Arc;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

/// Without a hint, a retry looks for the next window after this long, or after a quarter of the wait
/// so far.
const LEAST_GAP: Duration = Duration::from_millis(250);

/// The retries with the most attempts behind them come first, and then the oldest.
type Rank = (Reverse<u32>, Id);

/// A retry that waits.
pub(crate) struct Held {
    rank: Rank,
    pub(crate) signal: Arc<Signal>,
    pub(crate) since: Instant,
}

impl Held {
    pub(crate) fn new(attempts: u32, now: Instant) -> Self {
        Self {
            rank: (Reverse(attempts), Id::of_new_waiter()),
            signal: Arc::new(Signal::new()),
            since: now,
        }
    }
}

pub(super) struct Hold {
    pub(super) began: Instant,
    /// How many calls were under way when the latest dry spell began.
    callers: usize,
    waiters: BTreeMap<Rank, Arc<Signal>>,
    /// How many more attempts may go. First attempts are never held, so they can leave a debt.
    credit: isize,
    /// When the present dry spell began, and when its latest throttled attempt was sent.
    dry_spell: Option<(Instant, Instant)>,
    pub(super) next_try: Instant,
}

impl Hold {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            began: now,
            callers: 0,
            waiters: BTreeMap::new(),
            credit: 0,
            dry_spell: None,
            next_try: now,
        }
    }

    pub(super) fn has_waiters(&self) -> bool {
        !self.waiters.is_empty()
    }

    /// A batch makes no new call while its old ones are held.
    pub(super) fn is_outgrown_by(&self, callers: usize) -> bool {
        callers > self.callers + self.callers.isqrt()
    }

    /// It has credit for every caller, and so holds nobody back.
    pub(super) fn is_spent(&self) -> bool {
        self.credit > self.callers as isize
    }

    pub(super) fn count_first_attempt(&mut self) {
        self.credit -= 1;
    }

    pub(super) fn count_throttled(
        &mut self,
        hint: Duration,
        sent: Instant,
        callers: usize,
        now: Instant,
    ) {
        if self.dry_spell.is_none() {
            self.callers = callers;
        }
        let (began, latest) = self.dry_spell.get_or_insert((now, sent));
        *latest = sent.max(*latest);
        let gap = LEAST_GAP.max(now.saturating_duration_since(*began) / 4);
        self.next_try = now + if hint.is_zero() { gap } else { hint.min(FAR_FUTURE) };
    }

    pub(super) fn count_success(
        &mut self,
        sent: Instant,
        now: Instant,
        woken: &mut Vec<Arc<Signal>>,
    ) {
        self.credit += 2;
        // A success that was sent earlier belongs to the window that has ended.
        self.dry_spell.take_if(|(_, latest)| *latest < sent);
        if self.dry_spell.is_none() {
            self.next_try = self.next_try.min(now + LEAST_GAP);
            self.let_go(woken);
        }
    }

    /// Lets the retry go, or gives the time to ask again.
    pub(super) fn ask(
        &mut self,
        retry: &Held,
        is_new: bool,
        now: Instant,
        woken: &mut Vec<Arc<Signal>>,
    ) -> Result<(), Instant> {
        if is_new {
            self.waiters.insert(retry.rank, Arc::clone(&retry.signal));
        }
        if now >= self.next_try && self.has_waiters() {
            (self.next_try, self.credit) = (now + LEAST_GAP, self.credit.max(0));
            if self.credit == 0 {
                // This one is likely to fail, so it is the retry with the most attempts left.
                woken.extend(self.waiters.pop_last().map(|(_, signal)| signal));
                self.wake_last(woken);
            }
            self.let_go(woken);
        } else if self.dry_spell.is_none() {
            self.let_go(woken);
        }
        match self.waiters.range(retry.rank..).take(2).map(|(rank, _)| *rank).collect::<Vec<_>>()[..]
        {
            [own] if own == retry.rank => Err(self.next_try),
            // The others look less often the longer they have waited, in case the last is not being polled.
            [own, _] if own == retry.rank => {
                Err(self.next_try.max(now + now.saturating_duration_since(retry.since) / 2))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn leave(&mut self, retry: &Held, woken: &mut Vec<Arc<Signal>>) {
        if self.waiters.remove(&retry.rank).is_some() {
            self.wake_last(woken);
        }
    }

    pub(super) fn let_all_go(self, woken: &mut Vec<Arc<Signal>>) {
        woken.extend(self.waiters.into_values());
    }

    fn let_go(&mut self, woken: &mut Vec<Arc<Signal>>) {
        while self.credit > 0 {
            let Some((_, signal)) = self.waiters.pop_first() else { return };
            self.credit -= 1;
            woken.push(signal);
        }
    }

    /// The last waiter keeps the time of the next try.
    fn wake_last(&self, woken: &mut Vec<Arc<Signal>>) {
        woken.extend(self.waiters.values().next_back().cloned());
    }
}
