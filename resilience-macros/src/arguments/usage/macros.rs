//! Uses inside macro calls and format strings, where only tokens can be seen.

use super::walker::{Extent, Walker};
use crate::syntax::known_macros::{self, KnownMacro, is_sigil};
use crate::syntax::{is_punct, peel};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Expr, ExprLit, Lit};

impl Walker<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) {
        let segments = &call.path.segments;
        let known = segments.last().and_then(|last| KnownMacro::named(&last.ident));
        // A bare `log!` or `error!` may be the user's own, until it is used as a logger is.
        let mut is_logger = segments.len() > 1
            && segments.first().is_some_and(|root| root.ident == "tracing" || root.ident == "log");
        let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
        self.scope(|walker| {
            walker.in_macro = true;
            let arguments = known_macros::arguments(&tokens);
            // Without a format string before it, the macro is the user's own under a well-known name.
            let after_format = |index, format_index: usize| {
                let is_genuine = index < format_index
                    || arguments.get(format_index).is_some_and(|text| may_be_format_string(text));
                if is_genuine { Extent::Borrowed } else { Extent::SeemsBorrowed }
            };
            for (index, argument) in arguments.iter().enumerate() {
                is_logger |= is_written_for_a_logger(argument);
                let formatted = match known {
                    Some(KnownMacro::Formats { taken, format_index }) if index >= taken => {
                        Some(after_format(index, format_index))
                    }
                    Some(KnownMacro::Checks) if index >= 2 => Some(after_format(index, 1)),
                    Some(KnownMacro::Logs) if is_logger => Some(Extent::Borrowed),
                    _ => None,
                };
                walker.macro_argument(argument, formatted);
            }
        });
    }

    /// For tokens that cannot be parsed: any mention but `&x` and `x.len()` may be a move.
    pub(super) fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        self.scope(|walker| {
            walker.in_macro = true;
            for (index, token) in tokens.iter().enumerate() {
                let (before, after) = (&tokens[..index], &tokens[index + 1..]);
                match (token, after) {
                    (TokenTree::Group(group), _) => walker.scan(group.stream()),
                    (TokenTree::Ident(word), _) if word == "move" => walker.in_move_capture = true,
                    (TokenTree::Ident(_), _) if is_member(before) => {}
                    (
                        TokenTree::Ident(name),
                        [dot, TokenTree::Ident(method), TokenTree::Group(arguments), ..],
                    ) if is_punct(dot, '.') => {
                        walker.method_call(name, method, !arguments.stream().is_empty())
                    }
                    (TokenTree::Ident(name), _) if is_borrowed(before, after) => {
                        walker.note(name, Extent::Borrowed)
                    }
                    (TokenTree::Ident(name), _) => walker.note(name, Extent::Escapes),
                    (TokenTree::Literal(text), _) => {
                        walker.format_string(&text.to_string(), text.span())
                    }
                    (TokenTree::Punct(_), _) => {}
                }
            }
        });
    }

    pub(super) fn format_string(&mut self, text: &str, span: Span) {
        for name in known_macros::captures(text) {
            self.note_text(&name, span, Extent::Borrowed);
        }
    }

    /// `formatted` is how far the macro goes with a value that it formats.
    fn macro_argument(&mut self, tokens: &[TokenTree], formatted: Option<Extent>) {
        let (value, extent) = match formatted {
            // The value of `parent:` or `target:` is passed on, not formatted.
            Some(_) if is_setting(tokens) => (formatted_value(tokens), Extent::Escapes),
            Some(extent) => (formatted_value(tokens), extent),
            None => (tokens, Extent::Escapes),
        };
        match syn::parse2(value.iter().cloned().collect()) {
            Ok(expr) => self.place(&expr, extent),
            Err(_) => self.scan(tokens.iter().cloned().collect()),
        }
    }
}

/// A string, or a macro such as `concat!` that may give one.
fn may_be_format_string(argument: &[TokenTree]) -> bool {
    let expr = syn::parse2(argument.iter().cloned().collect());
    expr.is_ok_and(|expr| {
        matches!(peel(&expr), Expr::Macro(_) | Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
    })
}

/// A format string with a placeholder, or a field with `tracing`'s `%` or `?`.
fn is_written_for_a_logger(argument: &[TokenTree]) -> bool {
    let before_value = &argument[..argument.len() - formatted_value(argument).len()];
    match argument {
        [TokenTree::Literal(text)] => !known_macros::captures(&text.to_string()).is_empty(),
        _ => before_value.last().is_some_and(is_sigil),
    }
}

fn is_setting(argument: &[TokenTree]) -> bool {
    matches!(argument, [_, colon, next, ..] if is_punct(colon, ':') && !is_punct(next, ':'))
}

/// Leaves out a leading `name =`, `dotted.name =` or `target:`, and then a `%` or `?`.
fn formatted_value(tokens: &[TokenTree]) -> &[TokenTree] {
    let in_name = |token: &&TokenTree| {
        matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_)) || is_punct(token, '.')
    };
    let value = match &tokens[tokens.iter().take_while(in_name).count()..] {
        [TokenTree::Punct(mark), value @ ..]
            if matches!(mark.as_char(), '=' | ':')
                && !value.first().is_some_and(|next| is_punct(next, mark.as_char())) =>
        {
            value
        }
        _ => tokens,
    };
    match value {
        [sigil, value @ ..] if is_sigil(sigil) => value,
        _ => value,
    }
}

/// Whether the name after these tokens is a field or a method, and not the end of a range.
fn is_member(before: &[TokenTree]) -> bool {
    before.iter().rev().take_while(|token| is_punct(token, '.')).count() == 1
}

/// Whether the name between these tokens is in `&x`.
fn is_borrowed(before: &[TokenTree], after: &[TokenTree]) -> bool {
    match (before, after) {
        (_, [TokenTree::Group(_), ..]) => false,
        (_, [next, ..]) if is_punct(next, '.') || is_punct(next, '?') => false,
        ([ampersand] | [.., TokenTree::Punct(_), ampersand], _) => is_punct(ampersand, '&'),
        _ => false,
    }
}
