//! Chooses how to hand one argument to the attempts.

use super::argument::{CloneReason, Handling, Successor};
use super::choice::Choice;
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
    pub in_state: bool,
    pub is_borrowed_by_state: bool,
    pub result_may_borrow: bool,
    pub renaming: Renaming,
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
        _ if facts.in_state => owned_beside_state(parameter, facts),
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
        Handling::Lend
    } else if !may_be_moved {
        Handling::LendTarget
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
        Handling::Lend
    }
}

fn owned(kind: Kind, facts: &Facts) -> Handling {
    if facts.choice == Choice::Keep || !facts.is_needed_afterwards {
        return Handling::Lend;
    }
    Handling::Move(match facts.body.extent {
        _ if facts.choice == Choice::Fresh => Successor::Spare(CloneReason::Fresh),
        Extent::Unused | Extent::Borrowed => return Handling::Lend,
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
            if can_rebind && parameter.kind == Kind::Standard =>
        {
            Some(Handling::Clone(CloneReason::Consumed))
        }
        handling => (!is_shared_with_state(facts)).then_some(handling),
    }
}

fn is_shared_with_state(facts: &Facts) -> bool {
    facts.choice != Choice::Fresh
        && match facts.body.extent {
            Extent::Borrowed | Extent::InPlace => facts.in_state,
            Extent::Unclear => facts.is_borrowed_by_state,
            _ => false,
        }
}

/// Whether the value may be dropped by the attempt, and so before any parameter that stays behind.
pub fn leaves_its_place(handling: Option<Handling>, parameter: &Parameter, facts: &Facts) -> bool {
    parameter.kind.may_own()
        && match handling {
            Some(Handling::Move(_)) => true,
            Some(Handling::Lend) => {
                !facts.is_needed_afterwards && facts.body.extent >= Extent::Unclear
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
    let stays = handling == Some(Handling::Lend) || (handling.is_none() && is_unused_on_purpose);
    if !stays || !parameter.kind.may_own() || facts.in_state {
        handling
    } else if facts.is_needed_afterwards {
        Some(Handling::Move(Successor::Itself))
    } else {
        Some(Handling::Give)
    }
}
