//! Stands in for this folder without the `std` feature. No call has a dependency then.

pub(crate) mod using {
    use crate::observe::Subject;

    pub enum Using {}

    impl Using {
        pub(crate) fn is_nested(&self) -> bool {
            match *self {}
        }

        pub(crate) fn address(&self) -> usize {
            match *self {}
        }

        pub(crate) fn subject(&self) -> &Subject {
            match *self {}
        }

        pub(crate) fn publish(&self) {}

        pub(crate) fn count_outcome(&self, _: &'static str) {}
    }
}
