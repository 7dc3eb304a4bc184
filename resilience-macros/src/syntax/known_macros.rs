//! What well-known macros do with their arguments. Any other macro may do anything.

use super::basics::is_punct;
use proc_macro2::{Ident, TokenTree};

#[derive(Clone, Copy, PartialEq)]
pub enum KnownMacro {
    /// Formats its arguments by reference, after this many that it may take.
    Formats { after: usize },
    /// Tests a condition, and quotes it unless a message follows.
    Checks,
    /// Formats like the macros of `tracing` and `log`, if it is one of them.
    Logs,
    /// Runs its arguments, and does not look at their text.
    Evaluates,
    /// Turns its arguments into text.
    Quotes,
}

impl KnownMacro {
    pub fn named(name: &Ident) -> Option<Self> {
        Some(match &*name.to_string() {
            "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" => {
                Self::Formats { after: 0 }
            }
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => {
                Self::Formats { after: 0 }
            }
            "write" | "writeln" | "panic" | "unreachable" | "todo" | "unimplemented" => {
                Self::Formats { after: 1 }
            }
            "bail" | "anyhow" | "eyre" => Self::Formats { after: 1 },
            "assert" | "debug_assert" | "ensure" => Self::Checks,
            "trace" | "debug" | "info" | "warn" | "error" | "log" | "event" | "span" => Self::Logs,
            "vec" | "matches" | "pin" | "ready" | "select" | "join" | "try_join" | "json" => {
                Self::Evaluates
            }
            "stringify" | "dbg" => Self::Quotes,
            _ => return None,
        })
    }

    pub fn takes_format_string(self) -> bool {
        matches!(self, Self::Formats { .. } | Self::Checks | Self::Logs)
    }
}

pub fn arguments(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(|token| is_punct(token, ','))
}

/// The names that a format string captures, as in `"{x}"`, `"{x:?}"` and `"{:x$}"`.
pub fn captures(text: &str) -> Vec<String> {
    let text = text.replace("{{", "");
    let mut names = Vec::new();
    for placeholder in text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
        let (value, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let is_boundary = |letter: char| !letter.is_alphanumeric() && letter != '_';
        let counts =
            format.rsplit('$').skip(1).filter_map(|before| before.rsplit(is_boundary).next());
        names.extend(counts.map(|count| count.trim_start_matches('0').to_owned()));
        names.push(value.trim().to_owned());
    }
    names
}
