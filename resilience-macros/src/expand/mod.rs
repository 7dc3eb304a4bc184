//! Writes the loop for a plan. Start reading at `steps`, which puts the other pieces together.

mod arguments;
mod attempt;
mod before_retry;
mod guards;
mod hooks;
mod local;
mod output;
mod reborrow;
mod settings;
mod steps;
mod user_code;
mod variables;

pub use steps::retry_loop;
pub use variables::stand_ins;
