//! Uses inside macro calls and format strings, where only tokens can be seen.

use super::{Extent, Walker};
use crate::syntax::{is_punct, leaves};
use proc_macro2::{TokenStream, TokenTree};
use syn::Expr;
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
                walker.macro_argument(
                    argument,
                    if is_formatted { Extent::Borrowed } else { Extent::Escapes },
                );
            }
        });
    }

    /// For tokens that cannot be parsed: any mention may be a move.
    pub(super) fn scan(&mut self, tokens: TokenStream) {
        let tokens = leaves(tokens);
        for (index, token) in tokens.iter().enumerate() {
            let follows_dot =
                |distance| index.checked_sub(distance).is_some_and(|at| is_punct(&tokens[at], '.'));
            match token {
                TokenTree::Ident(_) if follows_dot(1) && !follows_dot(2) => {}
                TokenTree::Ident(name) => self.note(&name.unraw().to_string(), Extent::Escapes),
                TokenTree::Literal(literal) => self.format_string(&literal.to_string()),
                _ => {}
            }
        }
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

    /// One argument of a macro: an expression, perhaps after `name =`, `%` or `?`.
    fn macro_argument(&mut self, tokens: &[TokenTree], extent: Extent) {
        let is_sigil = |token| is_punct(token, '%') || is_punct(token, '?');
        let value = match tokens {
            [sigil, value @ ..] if is_sigil(sigil) => value,
            [TokenTree::Ident(_), equals, sigil, value @ ..]
                if is_punct(equals, '=') && is_sigil(sigil) =>
            {
                value
            }
            _ => tokens,
        };
        match syn::parse2(value.iter().cloned().collect()) {
            Ok(Expr::Assign(named)) if extent == Extent::Borrowed => {
                self.place(&named.right, extent)
            }
            Ok(expr) => self.place(&expr, extent),
            Err(_) => self.scan(tokens.iter().cloned().collect()),
        }
    }
}
