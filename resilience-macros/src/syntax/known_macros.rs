//! What well-known macros do with their arguments. Any other macro may do anything.

use super::basics::is_punct;
use proc_macro2::{Ident, TokenTree};

#[derive(Clone, Copy, PartialEq)]
pub enum KnownMacro {
    /// Borrows all its arguments but the first `taken`. The format string is at `format_index`.
    Formats { taken: usize, format_index: usize },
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
        let formats = |taken, format_index| Self::Formats { taken, format_index };
        Some(match &*name.to_string() {
            "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" => formats(0, 0),
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => formats(0, 2),
            "write" | "writeln" => formats(1, 1),
            "panic" | "unreachable" | "todo" | "unimplemented" => formats(1, 0),
            "bail" | "anyhow" | "eyre" => formats(1, 0),
            "assert" | "debug_assert" | "ensure" => Self::Checks,
            "trace" | "debug" | "info" | "warn" | "error" | "log" | "event" | "span" => Self::Logs,
            "vec" | "matches" | "pin" | "ready" | "select" | "join" | "try_join" | "json" => {
                Self::Evaluates
            }
            "stringify" | "dbg" => Self::Quotes,
            _ => return None,
        })
    }

    /// The format string among a call's tokens, if it is a literal.
    pub fn format_string(self, tokens: &[TokenTree]) -> Option<&TokenTree> {
        let mut literals = arguments(tokens).into_iter().map(|argument| match argument {
            [text @ TokenTree::Literal(_)] if text.to_string().contains('"') => Some(text),
            _ => None,
        });
        match self {
            Self::Formats { format_index, .. } => literals.nth(format_index)?,
            Self::Checks => literals.nth(1)?,
            Self::Logs => literals.flatten().next(),
            Self::Evaluates | Self::Quotes => None,
        }
    }
}

/// Splits at the commas, except those in a turbofish such as `::<K, V>`.
pub fn arguments(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        let follows = |mark| index > 0 && is_punct(&tokens[index - 1], mark);
        if is_punct(token, '<') && (depth > 0 || follows(':')) {
            depth += 1;
        } else if is_punct(token, '>') && depth > 0 && !follows('-') {
            depth -= 1;
        } else if is_punct(token, ',') && depth == 0 {
            arguments.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    arguments.push(&tokens[start..]);
    arguments
}

/// The `%` or `?` before a value in one of `tracing`'s macros.
pub fn is_sigil(token: &TokenTree) -> bool {
    is_punct(token, '%') || is_punct(token, '?')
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
