//! The part of an adaptive limit that responds to timeouts and "busy", one attempt at a time.

/// After so many responses in a row, each further one adds a whole permit.
const RESPONSES_FOR_FULL_GROWTH: f64 = 32.0;
/// After so many responses in a row, the last failure is forgotten.
const RESPONSES_TO_FORGET: u32 = 200;

pub(super) struct Allowance {
    value: f64,
    responses_in_a_row: u32,
}

impl Allowance {
    pub(super) const UNLIMITED: Self = Self { value: f64::INFINITY, responses_in_a_row: u32::MAX };

    pub(super) fn value(&self) -> f64 {
        self.value
    }

    pub(super) fn is_untroubled(&self) -> bool {
        self.responses_in_a_row >= RESPONSES_TO_FORGET
    }

    /// Takes one permit away. Cutting by a share instead would let the few failures that every large
    /// service has hold the limit far below its capacity. A second failure soon after also takes the
    /// permits that are far from being used.
    pub(super) fn lower(&mut self, limit: f64, in_use: usize) {
        let needed = if self.is_untroubled() { limit } else { 2.0 * in_use as f64 + 1.0 };
        self.responses_in_a_row = 0;
        self.value = (limit - 1.0).min(needed).max(1.0);
    }

    /// Growth speeds up for as long as nothing fails. It makes up for about one failure in eight
    /// attempts, and once the trouble is over it doubles the allowance with every round trip.
    pub(super) fn raise(&mut self, target: f64) {
        self.responses_in_a_row = self.responses_in_a_row.saturating_add(1);
        let confidence = (f64::from(self.responses_in_a_row) / RESPONSES_FOR_FULL_GROWTH).min(1.0);
        self.value += confidence + self.value.recip();
        if self.value > target && self.is_untroubled() {
            self.value = f64::INFINITY;
        }
    }
}
