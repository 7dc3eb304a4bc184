//! The local variables that are in scope.

use crate::questions::flow::Value;
use proc_macro2::Ident;
use std::collections::HashMap;
use syn::ext::IdentExt;

/// Variables are numbered in the order of their declaration. A number is used again once its scope has ended.
pub(super) type VariableId = usize;

#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<Variable>,
    /// The newest variable of each name, so that a long body needs no long search.
    newest: HashMap<String, VariableId>,
}

pub(super) struct Variable {
    name: String,
    /// The variable of the same name that this one hides.
    hides: Option<VariableId>,
    is_mut: bool,
    pub(super) value: Value,
}

impl Variables {
    pub(super) fn declare(&mut self, name: &Ident, is_mut: bool, value: Value) {
        let name = name.unraw().to_string();
        let hides = self.newest.insert(name.clone(), self.next_id());
        self.declared.push(Variable { name, hides, is_mut, value });
    }

    pub(super) fn find(&mut self, name: &Ident) -> Option<(VariableId, &mut Variable)> {
        let id = *self.newest.get(&name.unraw().to_string())?;
        Some((id, &mut self.declared[id]))
    }

    /// False for one that has left its scope.
    pub(super) fn is_mut(&self, id: VariableId) -> bool {
        self.declared.get(id).is_some_and(|variable| variable.is_mut)
    }

    pub(super) fn next_id(&self) -> VariableId {
        self.declared.len()
    }

    /// Ends the scope of this variable and of all later ones.
    pub(super) fn forget_from(&mut self, first: VariableId) {
        for Variable { name, hides, .. } in self.declared.drain(first..).rev() {
            match hides {
                Some(hidden) => self.newest.insert(name, hidden),
                None => self.newest.remove(&name),
            };
        }
    }
}
