//! Which attempts have lent their places to nested calls.
//!
//! A borrower may lend the place on, so each place has a chain of attempts that share it. They may
//! end in any order, since a nested future can outlive the attempt that first polled it.

use crate::guard::queue::Id;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Loans {
    lender_of: BTreeMap<Id, Id>,
    borrower_of: BTreeMap<Id, Id>,
    /// Each lender, with a nested call that waits for the place to come back to it.
    requests: BTreeSet<(Id, Id)>,
}

/// What becomes of a place when one of the attempts that share it ends.
pub(super) enum Returned {
    ToLimit,
    ToLender(Id),
    /// A call nested in that attempt still runs in it.
    NotYet,
}

impl Loans {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.lender_of.is_empty()
    }

    pub(super) fn is_borrower(&self, id: Id) -> bool {
        self.lender_of.contains_key(&id)
    }

    /// Fails if the place is lent already.
    pub(super) fn try_lend(&mut self, lender: Id, borrower: Id) -> bool {
        let is_available = !self.borrower_of.contains_key(&lender);
        if is_available {
            self.borrower_of.insert(lender, borrower);
            self.lender_of.insert(borrower, lender);
        }
        is_available
    }

    pub(super) fn request(&mut self, lender: Id, waiter: Id) {
        self.requests.insert((lender, waiter));
    }

    pub(super) fn withdraw(&mut self, lender: Id, waiter: Id) {
        self.requests.remove(&(lender, waiter));
    }

    /// Takes the oldest request to this lender.
    pub(super) fn next_request(&mut self, lender: Id) -> Option<Id> {
        let &(_, waiter) = self.requests.range((lender, Id(0))..=(lender, Id(u64::MAX))).next()?;
        self.withdraw(lender, waiter);
        Some(waiter)
    }

    /// Takes the attempt out of its chain.
    pub(super) fn end(&mut self, id: Id) -> Returned {
        let (lender, borrower) = (self.lender_of.remove(&id), self.borrower_of.remove(&id));
        lender.inspect(|lender| _ = self.borrower_of.remove(lender));
        borrower.inspect(|borrower| _ = self.lender_of.remove(borrower));
        match (lender, borrower) {
            (None, None) => Returned::ToLimit,
            (Some(lender), None) => Returned::ToLender(lender),
            (None, Some(_)) => Returned::NotYet,
            (Some(lender), Some(borrower)) => {
                self.try_lend(lender, borrower);
                Returned::NotYet
            }
        }
    }
}
