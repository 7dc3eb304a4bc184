//! What the table says of one option.

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    /// Its code runs when an attempt has ended, and may use the arguments then.
    RunsAfterAttempt,
    /// It can fail with a `resilience::Error`.
    MakesErrors,
    /// It can keep an attempt from starting.
    Refuses,
    /// It can make an attempt wait in a queue.
    Queues,
    /// It bounds the time in a queue.
    EndsQueueing,
    /// It can drop a running attempt.
    CutsOff,
    /// It sets a deadline or a mark for the calls inside an attempt.
    Encloses,
    /// It may need to know how long an attempt ran.
    TimesAttempts,
    /// Its event says how long an attempt ran.
    ReportsElapsed,
    /// It may need to know when the call started for `max_elapsed`, or how long it has waited.
    TimesCall,
    /// Someone who writes only this does not expect the default retries.
    NeedsRetries,
    /// The runtime has it only under its `std` feature.
    NeedsStd,
    /// The runtime has it only with its `limits` feature.
    NeedsLimits,
    /// Its value is read once, before the first attempt.
    ReadOnce,
    /// Its function cannot fail, so a `?` in it is a mistake.
    CannotFail,
    /// Why it does not go with `blocking`. `{}` stands for its name.
    CannotBlock(&'static str),
    /// Likewise for `hedge`.
    CannotHedge(&'static str),
    /// Likewise for `retry_stream!`.
    CannotStream(&'static str),
    /// Likewise for the defaults of an `impl` block.
    CannotBeDefault(&'static str),
}

pub struct Row {
    /// How the option is written, as error messages show it. The first word is its name.
    pub example: &'static str,
    /// The lines of the row's doc comment.
    pub(super) doc: &'static [&'static str],
    pub(super) properties: &'static [Property],
}

impl Row {
    pub fn name(&self) -> &'static str {
        self.example.split([' ', '(']).next().unwrap_or(self.example)
    }

    /// One paragraph of Markdown, for editors and the reference.
    pub fn meaning(&self) -> String {
        self.doc.concat().trim().to_owned()
    }
}
