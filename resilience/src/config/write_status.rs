use super::write_policy::duration_text;
use crate::dependency::status::DependencyStatus;
use serde::ser::{Serialize, SerializeStruct, Serializer};

impl Serialize for DependencyStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = 7 + usize::from(self.paused_for.is_some());
        let mut fields = serializer.serialize_struct("DependencyStatus", count)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("key", &self.key)?;
        fields.serialize_field("circuit", self.circuit.label())?;
        fields.serialize_field("concurrency_limit", &self.concurrency_limit)?;
        fields.serialize_field("in_flight", &self.in_flight)?;
        fields.serialize_field("waiting", &self.waiting)?;
        fields.serialize_field("budget_left", &self.budget_left)?;
        match self.paused_for {
            Some(time) => fields.serialize_field("paused_for", &duration_text(time))?,
            None => fields.skip_field("paused_for")?,
        }
        fields.end()
    }
}
