/// The least and the most that a limit may be. Neither is ever 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: usize,
    pub(crate) max: usize,
}

impl Bounds {
    pub(crate) const WIDEST: Self = Self { min: 1, max: usize::MAX };

    pub(crate) const fn new(min: usize, max: usize) -> Self {
        let max = Self::WIDEST.clamp(max);
        Self { min: Self { min: 1, max }.clamp(min), max }
    }

    pub(crate) const fn clamp(self, limit: usize) -> usize {
        if limit < self.min {
            self.min
        } else if limit > self.max {
            self.max
        } else {
            limit
        }
    }
}
