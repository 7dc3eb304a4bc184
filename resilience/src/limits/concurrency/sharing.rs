//! Which attempts share their permits with nested calls.
//!
//! A nested call may share the permit with one inside it, so each permit has a chain of attempts. They may
//! end in any order, since a nested future can outlive the attempt that first polled it.

use crate::limits::queue::Id;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Sharing {
    outer_of: BTreeMap<Id, Id>,
    nested_of: BTreeMap<Id, Id>,
    /// Each outer attempt, with a nested call that waits for the permit to come back to it.
    requests: BTreeSet<(Id, Id)>,
}

/// What becomes of a permit when one of the attempts that share it ends.
pub(super) enum Returned {
    ToLimit,
    ToOuter(Id),
    /// A call nested in that attempt still runs in it.
    NotYet,
}

impl Sharing {
    pub(super) fn is_empty(&self) -> bool {
        self.outer_of.is_empty()
    }

    pub(super) fn is_nested(&self, id: Id) -> bool {
        self.outer_of.contains_key(&id)
    }

    /// Fails if the permit is shared already.
    pub(super) fn try_share(&mut self, outer: Id, nested: Id) -> bool {
        let is_available = !self.nested_of.contains_key(&outer);
        if is_available {
            self.nested_of.insert(outer, nested);
            self.outer_of.insert(nested, outer);
        }
        is_available
    }

    pub(super) fn request(&mut self, outer: Id, waiter: Id) {
        self.requests.insert((outer, waiter));
    }

    pub(super) fn withdraw(&mut self, outer: Id, waiter: Id) {
        self.requests.remove(&(outer, waiter));
    }

    /// Takes the oldest request to this attempt.
    pub(super) fn next_request(&mut self, outer: Id) -> Option<Id> {
        let &(_, waiter) = self.requests.range((outer, Id(0))..=(outer, Id(u64::MAX))).next()?;
        self.withdraw(outer, waiter);
        Some(waiter)
    }

    /// Takes the attempt out of its chain.
    pub(super) fn end(&mut self, id: Id) -> Returned {
        let (outer, nested) = (self.outer_of.remove(&id), self.nested_of.remove(&id));
        outer.inspect(|outer| _ = self.nested_of.remove(outer));
        nested.inspect(|nested| _ = self.outer_of.remove(nested));
        match (outer, nested) {
            (None, None) => Returned::ToLimit,
            (Some(outer), None) => Returned::ToOuter(outer),
            (None, Some(_)) => Returned::NotYet,
            (Some(outer), Some(nested)) => {
                self.try_share(outer, nested);
                Returned::NotYet
            }
        }
    }
}
