//! What is known about each operation, in bounded memory.

use crate::call::settings::OperationId;
use crate::limits::adaptive::OPERATIONS;
use std::collections::BTreeMap;

/// When it is full, a new operation replaces the one that was used least recently.
pub(crate) struct ByOperation<T> {
    /// Each value, with the count of `uses` at its last use.
    entries: BTreeMap<OperationId, (u64, T)>,
    uses: u64,
}

impl<T> Default for ByOperation<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), uses: 0 }
    }
}

impl<T> ByOperation<T> {
    pub(crate) fn get(&mut self, operation: OperationId) -> Option<&mut T> {
        let (last_use, value) = self.entries.get_mut(&operation)?;
        self.uses += 1;
        *last_use = self.uses;
        Some(value)
    }

    pub(crate) fn get_or_insert(
        &mut self,
        operation: OperationId,
        new: impl FnOnce() -> T,
    ) -> &mut T {
        if self.entries.len() >= OPERATIONS && !self.entries.contains_key(&operation) {
            let oldest = self.entries.values().map(|(last_use, _)| *last_use).min();
            self.entries.retain(|_, (last_use, _)| Some(*last_use) != oldest);
        }
        let (last_use, value) = self.entries.entry(operation).or_insert_with(|| (0, new()));
        self.uses += 1;
        *last_use = self.uses;
        value
    }

    pub(crate) fn remove(&mut self, operation: OperationId) {
        self.entries.remove(&operation);
    }

    pub(crate) fn retain(&mut self, is_kept: impl Fn(&T) -> bool) {
        self.entries.retain(|_, (_, value)| is_kept(value));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn values(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut().map(|(_, value)| value)
    }
}
