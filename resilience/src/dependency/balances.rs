//! What the keys that were evicted have spent of their rate, until that has refilled.

use crate::limits::rate::Rate;
use crate::platform::clock::{self, Instant};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

pub(super) struct Balances {
    /// When each key's limit is full again, in seconds from `since`. A key is kept as a secret hash of its
    /// text, so each takes 16 bytes, and nobody can choose one that shares another's balance.
    full_at: BTreeMap<u64, f64>,
    hasher: RandomState,
    since: Option<Instant>,
    rate: Rate,
    /// The balances that have refilled are removed once there are this many.
    sweep_at: usize,
}

impl Balances {
    pub(super) fn new(rate: Rate) -> Self {
        let rate = if rate.is_closed() { Rate::UNLIMITED } else { rate };
        Self {
            full_at: BTreeMap::new(),
            hasher: RandomState::new(),
            since: None,
            rate,
            sweep_at: 0,
        }
    }

    pub(super) fn keep(&mut self, key: &str, spent: f64) {
        if spent <= 0.0 {
            return;
        }
        let now = self.now();
        if self.full_at.len() >= self.sweep_at {
            self.full_at.retain(|_, full_at| now < *full_at);
            self.sweep_at = 2 * self.full_at.len() + 1;
        }
        self.full_at.insert(self.hasher.hash_one(key), now + spent * seconds_per_token(self.rate));
    }

    /// The tokens that the key has yet to earn back, if any.
    pub(super) fn take(&mut self, key: &str) -> Option<f64> {
        let left = self.full_at.remove(&self.hasher.hash_one(key))? - self.now();
        (left > 0.0).then(|| left / seconds_per_token(self.rate))
    }

    /// Does to each balance what a new rate does to a limit.
    pub(super) fn set_rate(&mut self, new: Rate) {
        if new.is_closed() || new == self.rate {
            return;
        }
        let (now, old) = (self.now(), std::mem::replace(&mut self.rate, new));
        self.full_at.retain(|_, full_at| {
            let spent = new.carry_over((*full_at - now) / seconds_per_token(old), old.burst);
            *full_at = now + spent * seconds_per_token(new);
            now < *full_at
        });
    }

    fn now(&mut self) -> f64 {
        let now = clock::now();
        now.saturating_duration_since(*self.since.get_or_insert(now)).as_secs_f64()
    }
}

fn seconds_per_token(rate: Rate) -> f64 {
    rate.period.min(clock::FAR_FUTURE).as_secs_f64() / f64::from(rate.count)
}
