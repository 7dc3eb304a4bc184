//! The waiters of one class, urgent or background, and the order in which they are served.

use super::crowd::Crowd;
use super::signal::Signal;
use super::terms::Terms;
use super::waiter::{Id, Waiter};
use crate::platform::clock::Instant;
use crate::platform::sync::Arc;
use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Lane {
    /// The waiters that newer ones may overtake.
    hurried: BTreeMap<Id, Place>,
    /// While the newest go first, every other grant goes to the oldest of these.
    patient: BTreeMap<Id, Place>,
    last_served_was_hurried: bool,
    /// While the newest go first, this one stays in front of them.
    kept_in_front: Option<Id>,
    pub(super) crowd: Crowd,
}

pub(super) struct Place {
    pub(super) signal: Arc<Signal>,
    expendable_from: Option<Instant>,
    pub(super) cost: u32,
    /// It is part of a crowd, and is to leave when it next asks.
    pub(super) is_turned_away: bool,
}

impl Lane {
    pub(super) fn len(&self) -> usize {
        self.hurried.len() + self.patient.len()
    }

    pub(super) fn insert(&mut self, waiter: &Waiter, terms: Terms) {
        let (signal, expendable_from) = (Arc::clone(&waiter.signal), terms.expendable_from);
        let places = if terms.is_hurried { &mut self.hurried } else { &mut self.patient };
        places.insert(
            waiter.id,
            Place { signal, expendable_from, cost: terms.cost, is_turned_away: false },
        );
    }

    /// Undoes [`insert`](Self::insert), and says whether the waiter was there.
    pub(super) fn take_out(&mut self, id: Id) -> bool {
        self.hurried.remove(&id).or_else(|| self.patient.remove(&id)).is_some()
    }

    pub(super) fn keep_in_front(&mut self, id: Id) {
        if self.hurried.contains_key(&id) {
            self.kept_in_front = Some(id);
        }
    }

    /// Marks those that have waited too long for a crowd, and gives their signals.
    pub(super) fn turn_away(&mut self, now: Instant) -> impl Iterator<Item = Arc<Signal>> {
        let places = self.hurried.values_mut().chain(self.patient.values_mut());
        places.filter(move |place| place.expendable_from.is_some_and(|from| from <= now)).map(
            |place| {
                place.is_turned_away = true;
                Arc::clone(&place.signal)
            },
        )
    }

    /// Its leaving is then no sign of a crowd.
    pub(super) fn mark_turned_away(&mut self, id: Id) {
        self.hurried
            .get_mut(&id)
            .or(self.patient.get_mut(&id))
            .into_iter()
            .for_each(|place| place.is_turned_away = true);
    }

    pub(super) fn leave(&mut self, id: Id) -> bool {
        if self.place(id).is_some_and(|place| !place.is_turned_away) {
            self.crowd.count_lost();
        }
        self.remove(id)
    }

    pub(super) fn serve(&mut self, id: Id) -> bool {
        if self.place(id).is_some() {
            self.last_served_was_hurried = self.hurried.contains_key(&id);
            self.crowd.count_served();
        }
        self.remove(id)
    }

    fn remove(&mut self, id: Id) -> bool {
        let was_there = self.take_out(id);
        self.kept_in_front.take_if(|kept| *kept == id);
        if self.len() == 0 {
            self.crowd = Crowd::default();
        }
        was_there
    }

    pub(super) fn next(&self, is_newest_first: bool) -> Option<Id> {
        let (oldest, patient) = (self.hurried.keys().next(), self.patient.keys().next());
        let next = if !is_newest_first && !self.crowd.is_there() {
            oldest.into_iter().chain(patient).min()
        } else if self.last_served_was_hurried && patient.is_some() {
            patient
        } else {
            self.kept_in_front.as_ref().or(self.hurried.keys().next_back()).or(patient)
        };
        next.copied()
    }

    pub(super) fn place(&self, id: Id) -> Option<&Place> {
        self.hurried.get(&id).or_else(|| self.patient.get(&id))
    }
}
