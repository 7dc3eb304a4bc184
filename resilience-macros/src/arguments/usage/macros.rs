//! Uses inside macro calls and format strings, where only tokens can be seen.

use super::{Extent, Walker, expressions::only_borrows};
use crate::syntax::is_punct;
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;

/// Macros that only borrow their arguments, after this many that they may take.
const FORMATTING_MACROS: &[(usize, &[&str])] = &[
    (0, &["format", "format_args", "print", "println", "eprint", "eprintln"]),
    (0, &["assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"]),
    (0, &["trace", "debug", "info", "warn", "error", "log", "event", "span"]),
    (1, &["write", "writeln", "panic", "unreachable", "todo", "unimplemented"]),
    (1, &["assert", "debug_assert", "bail", "anyhow", "eyre"]),
    (2, &["ensure"]),
];

impl Walker {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) {
        let is_named =
            |name: &&str| call.path.segments.last().is_some_and(|last| last.ident == name);
        let formatting = FORMATTING_MACROS.iter().find(|(_, names)| names.iter().any(is_named));
        let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
        self.scope(|walker| {
            walker.in_macro = true;
            for (index, argument) in tokens.split(|token| is_punct(token, ',')).enumerate() {
                let is_formatted = formatting.is_some_and(|(taken, _)| index >= *taken);
                walker.macro_argument(argument, is_formatted);
            }
        });
    }

    /// For tokens that cannot be parsed: any mention but `&x` and `x.len()` may be a move.
    pub(super) fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        self.scope(|walker| {
            for (index, token) in tokens.iter().enumerate() {
                let (before, after) = (&tokens[..index], &tokens[index + 1..]);
                match token {
                    TokenTree::Group(group) => walker.scan(group.stream()),
                    TokenTree::Ident(word) if word == "move" => walker.in_move_capture = true,
                    TokenTree::Ident(_) if is_member(before) => {}
                    TokenTree::Ident(name) if is_borrowed(before, after) => {
                        walker.note(&name.unraw().to_string(), Extent::Borrowed);
                    }
                    TokenTree::Ident(name) => {
                        walker.note(&name.unraw().to_string(), Extent::Escapes)
                    }
                    TokenTree::Literal(literal) => walker.format_string(&literal.to_string()),
                    TokenTree::Punct(_) => {}
                }
            }
        });
    }

    /// Finds the captures in `"{x}"`, `"{x:?}"` and `"{:x$}"`.
    pub(super) fn format_string(&mut self, text: &str) {
        let text = text.replace("{{", "");
        for placeholder in text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
        {
            let (value, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            let is_boundary = |letter: char| !letter.is_alphanumeric() && letter != '_';
            let counts =
                format.rsplit('$').skip(1).filter_map(|before| before.rsplit(is_boundary).next());
            for name in counts.map(|count| count.trim_start_matches('0')).chain([value.trim()]) {
                self.note(name, Extent::Borrowed);
                self.usages_of(name).for_each(|usage| usage.in_format_string = true);
            }
        }
    }

    fn macro_argument(&mut self, tokens: &[TokenTree], is_formatted: bool) {
        let (value, extent) = match is_formatted {
            true => (formatted_value(tokens), Extent::Borrowed),
            false => (tokens, Extent::Escapes),
        };
        match syn::parse2(value.iter().cloned().collect()) {
            Ok(expr) => self.place(&expr, extent),
            Err(_) => self.scan(tokens.iter().cloned().collect()),
        }
    }
}

/// Leaves out a leading `name =`, `dotted.name =` or `target:`, and then a `%` or `?`.
fn formatted_value(tokens: &[TokenTree]) -> &[TokenTree] {
    let in_name = |token: &&TokenTree| {
        matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_)) || is_punct(token, '.')
    };
    let is_sigil = |token| is_punct(token, '%') || is_punct(token, '?');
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

/// Whether the name between these tokens is in `&x` or `x.len()`.
fn is_borrowed(before: &[TokenTree], after: &[TokenTree]) -> bool {
    match (before, after) {
        (_, [dot, TokenTree::Ident(method), TokenTree::Group(arguments), ..])
            if is_punct(dot, '.') =>
        {
            only_borrows(method, !arguments.stream().is_empty())
        }
        (_, [TokenTree::Group(_), ..]) => false,
        (_, [next, ..]) if is_punct(next, '.') || is_punct(next, '?') => false,
        ([ampersand] | [.., TokenTree::Punct(_), ampersand], _) => is_punct(ampersand, '&'),
        _ => false,
    }
}
