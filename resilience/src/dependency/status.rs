use crate::circuit_state::CircuitState;

/// How a [`Dependency`](crate::Dependency) is doing at one moment, for a health page.
/// Needs the `std` feature.
///
/// With the `serde` feature it is `Serialize`, and `circuit` is written in snake case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DependencyStatus {
    /// The dependency's name.
    pub name: String,
    /// Its key, if it comes from a [`Dependencies`](crate::Dependencies).
    pub key: Option<String>,
    /// The state that the next attempt would find the breaker in.
    pub circuit: CircuitState,
    /// How many attempts may run at once, or `None` if that is turned off.
    pub concurrency_limit: Option<usize>,
    /// How many attempts are running. A call nested in one adds nothing, and one that waits for a
    /// token counts as `waiting`.
    pub in_flight: usize,
    /// How many attempts wait for a permit, a token or the end of a pause.
    pub waiting: usize,
    /// How many retries the budget could pay for, or `None` if it is turned off.
    pub budget_left: Option<u32>,
}

#[cfg(feature = "serde")]
impl serde::Serialize for DependencyStatus {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("DependencyStatus", 7)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("key", &self.key)?;
        fields.serialize_field("circuit", self.circuit.label())?;
        fields.serialize_field("concurrency_limit", &self.concurrency_limit)?;
        fields.serialize_field("in_flight", &self.in_flight)?;
        fields.serialize_field("waiting", &self.waiting)?;
        fields.serialize_field("budget_left", &self.budget_left)?;
        fields.end()
    }
}
