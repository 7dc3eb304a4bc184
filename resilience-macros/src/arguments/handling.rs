//! Chooses how to hand one argument to the attempts.

use super::argument::{CloneReason, Handling, Successor};
use super::choice::Choice;
use super::in_options::StateBorrow;
use super::parameters::Parameter;
use super::types::Kind;
use super::usage::{Extent, Usage};
use crate::syntax::receiver::Renaming;

/// What the function and its options do with a parameter.
pub struct Facts {
    pub body: Usage,
    pub choice: Choice,
    /// A retry or a hook uses it after an attempt.
    pub is_needed_afterwards: bool,
    pub in_before_retry: bool,
    pub state_borrow: StateBorrow,
    /// A second copy of the attempt, with a clone in the argument's place, would compile too.
    pub suits_second_copy: bool,
    pub result_may_borrow: bool,
    pub renaming: Renaming,
}

impl Facts {
    fn is_in_state(&self) -> bool {
        self.state_borrow != StateBorrow::No
    }
}

/// `None` leaves the argument as it is in the plain function.
pub fn choose(parameter: &Parameter, facts: &Facts) -> Option<Handling> {
    let is_mut = parameter.declared_mut.is_some() && !parameter.is_ref_mut;
    // `fresh` holds even for a use that we cannot see, such as one that a macro writes.
    let must_start_over = is_mut && facts.choice == Choice::Fresh;
    if !facts.body.is_used() && !must_start_over {
        return None;
    }
    match parameter.kind {
        Kind::Copy if must_start_over => Some(Handling::Move(Successor::Spare(CloneReason::Fresh))),
        Kind::Copy => None,
        Kind::Unique | Kind::Pinned if is_shared_with_state(facts) => None,
        Kind::Unique => unique(parameter, is_mut, facts),
        Kind::Pinned => Some(pinned(is_mut, facts)),
        // Left as it is, so that rustc asks for the missing `mut`.
        _ if facts.body.is_assigned && !is_mut => None,
        _ if facts.is_in_state() => owned_beside_state(parameter, facts),
        _ => Some(owned(parameter.kind, facts)),
    }
}

fn unique(parameter: &Parameter, is_mut: bool, facts: &Facts) -> Option<Handling> {
    let may_be_moved = facts.body.extent >= Extent::Escapes;
    if facts.result_may_borrow && !may_be_moved && parameter.declared_mut.is_none() {
        return None;
    }
    Some(if facts.choice == Choice::Fresh {
        Handling::Reborrow
    } else if is_mut {
        Handling::Borrow
    } else if !may_be_moved {
        Handling::BorrowTarget
    } else if facts.renaming == Renaming::Visible && !facts.body.is_captured {
        Handling::ReborrowAtUses
    } else {
        Handling::Reborrow
    })
}

fn pinned(is_mut: bool, facts: &Facts) -> Handling {
    let is_replaced = is_mut && facts.choice == Choice::Keep && facts.body.is_assigned;
    if facts.is_needed_afterwards && !is_replaced && facts.body.extent > Extent::Borrowed {
        Handling::Repin
    } else {
        Handling::Borrow
    }
}

fn owned(kind: Kind, facts: &Facts) -> Handling {
    if facts.choice == Choice::Keep || !facts.is_needed_afterwards {
        return Handling::Borrow;
    }
    Handling::Move(match facts.body.extent {
        _ if facts.choice == Choice::Fresh => Successor::Spare(CloneReason::Fresh),
        Extent::Unused | Extent::Borrowed => return Handling::Borrow,
        Extent::InPlace => Successor::Itself,
        Extent::Consumed if kind != Kind::Unknown => Successor::Spare(CloneReason::Consumed),
        _ => Successor::SpareIfClone,
    })
}

/// While `state` borrows an argument, it can be neither moved nor borrowed uniquely.
fn owned_beside_state(parameter: &Parameter, facts: &Facts) -> Option<Handling> {
    let can_rebind = parameter.ident != "self";
    match owned(parameter.kind, facts) {
        Handling::Move(Successor::Spare(reason)) if can_rebind => Some(Handling::Clone(reason)),
        Handling::Move(Successor::SpareIfClone)
            if can_rebind && matches!(parameter.kind, Kind::Standard(_)) =>
        {
            Some(Handling::Clone(CloneReason::Consumed))
        }
        Handling::Move(Successor::SpareIfClone)
            if is_shared_on_a_guess(facts) && can_be_cloned_apart(parameter, facts) =>
        {
            Some(Handling::CloneOrLeave { only_if_sync: !parameter.is_generic })
        }
        handling => (!is_shared_with_state(facts)).then_some(handling),
    }
}

fn is_shared_with_state(facts: &Facts) -> bool {
    facts.choice != Choice::Fresh
        && match facts.body.extent {
            Extent::Borrowed | Extent::InPlace | Extent::SeemsBorrowed => facts.is_in_state(),
            Extent::Unclear => facts.state_borrow >= StateBorrow::Guessed,
            _ => false,
        }
}

/// Only a name says that `state` borrows the argument, or that the body does not consume it.
fn is_shared_on_a_guess(facts: &Facts) -> bool {
    facts.body.extent == Extent::SeemsBorrowed
        || (facts.body.extent == Extent::Unclear && facts.state_borrow == StateBorrow::Guessed)
}

fn can_be_cloned_apart(parameter: &Parameter, facts: &Facts) -> bool {
    let may_be_absent =
        parameter.attributes.iter().any(|attribute| attribute.path().is_ident("cfg"));
    let keeps_its_name = parameter.ident == "self"
        && (facts.renaming != Renaming::Invisible || facts.in_before_retry);
    facts.suits_second_copy && !may_be_absent && !keeps_its_name
}

/// Whether the value may be dropped by the attempt, and so before any parameter that stays behind.
pub fn leaves_its_place(handling: Option<Handling>, parameter: &Parameter, facts: &Facts) -> bool {
    parameter.kind.may_own()
        && match handling {
            Some(Handling::Move(_)) => true,
            Some(Handling::Borrow) => {
                !facts.is_needed_afterwards && facts.body.extent >= Extent::SeemsBorrowed
            }
            _ => false,
        }
}

/// A function drops its last parameter first. So once one leaves its place, the later ones follow it.
pub fn keeping_drop_order(
    handling: Option<Handling>,
    parameter: &Parameter,
    facts: &Facts,
) -> Option<Handling> {
    // Moving any other unused parameter would hide rustc's warning about it.
    let is_unused_on_purpose = !facts.body.is_used() && parameter.name.starts_with('_');
    let stays = handling == Some(Handling::Borrow) || (handling.is_none() && is_unused_on_purpose);
    if !stays || !parameter.kind.may_own() || facts.is_in_state() {
        handling
    } else if facts.is_needed_afterwards {
        Some(Handling::Move(Successor::Itself))
    } else {
        Some(Handling::Give)
    }
}
