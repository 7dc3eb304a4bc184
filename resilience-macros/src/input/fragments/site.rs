//! What the tokens around a group say about its position.

use crate::syntax::{is_punct, is_word, receiver};
use proc_macro2::{Delimiter, Group, Spacing, TokenTree};

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Code,
    /// The parameters of a function, or the fields of a type.
    Declaration,
    /// The input of a macro or an attribute, which may have any syntax.
    Macro,
}

pub struct Site<'a> {
    pub before: &'a [TokenTree],
    pub after: &'a [TokenTree],
    pub within: Within,
    pub in_braces: bool,
}

impl Site<'_> {
    /// What the content of a group at this site is within.
    pub fn inside(&self, group: &Group) -> Within {
        let mut item = self.before.iter().rev().take_while(|token| !ends_statement(token));
        let declares = |token: &TokenTree| {
            ["struct", "enum", "union"].iter().any(|word| is_word(token, word))
                || (is_word(token, "fn") && group.delimiter() == Delimiter::Parenthesis)
        };
        match self.within {
            _ if self.takes_macro_input() => Within::Macro,
            Within::Code if item.any(declares) => Within::Declaration,
            within => within,
        }
    }

    pub fn takes_macro_input(&self) -> bool {
        let defines = matches!(self.before, [.., word, _, _] if is_word(word, "macro_rules"));
        let calls_fragment = matches!(self.before, [.., path, bang] if is_group(path, Delimiter::None) && is_punct(bang, '!'));
        defines
            || calls_fragment
            || self.follows("#")
            || self.follows("#!")
            || receiver::called_macro(self.before).is_some()
    }

    /// Whether these punctuation marks come just before.
    pub fn follows(&self, marks: &str) -> bool {
        let mut before = self.before.iter().rev();
        marks.chars().rev().all(|mark| before.next().is_some_and(|token| is_punct(token, mark)))
    }

    pub fn follows_word(&self, word: &str) -> bool {
        self.before.last().is_some_and(|last| is_word(last, word))
    }

    pub fn is_followed_by(&self, mark: char) -> bool {
        self.after.first().is_some_and(|next| is_punct(next, mark))
    }

    pub fn is_followed_by_group(&self, delimiter: Delimiter) -> bool {
        self.after.first().is_some_and(|next| is_group(next, delimiter))
    }

    /// Whether nothing after it could continue it.
    pub fn is_last(&self) -> bool {
        self.after.first().is_none_or(separates)
    }

    pub fn is_alone(&self) -> bool {
        self.before.last().is_none_or(separates) && self.is_last()
    }

    /// A field, a method, a call, an index or `?`.
    pub fn has_suffix(&self) -> bool {
        match self.after {
            [first, second, ..] if is_punct(first, '.') => !is_punct(second, '.'),
            _ => {
                self.is_followed_by('?')
                    || self.is_followed_by_group(Delimiter::Parenthesis)
                    || self.is_followed_by_group(Delimiter::Bracket)
            }
        }
    }

    /// Whether it may stand between a keyword and its block, where a brace would open that block.
    pub fn may_be_in_condition(&self) -> bool {
        let opens = |token| ["if", "while", "match", "for"].iter().any(|word| is_word(token, word));
        let may_be_block =
            |token| is_group(token, Delimiter::Brace) || is_group(token, Delimiter::None);
        self.before.iter().rev().take_while(|token| !is_punct(token, ';')).any(opens)
            && self.after.iter().take_while(|token| !is_punct(token, ';')).any(may_be_block)
    }

    pub fn may_be_closure_parameter(&self) -> bool {
        let has_bar = |tokens: &[TokenTree]| tokens.iter().any(|token| is_punct(token, '|'));
        self.within != Within::Macro && has_bar(self.before) && has_bar(self.after)
    }

    /// Whether it is the type after `as`, or the target of a pointer there.
    pub fn ends_cast(&self) -> bool {
        let in_pointer = |token: &&TokenTree| {
            is_punct(token, '&')
                || is_punct(token, '*')
                || is_word(token, "const")
                || is_word(token, "mut")
        };
        self.before
            .iter()
            .rev()
            .find(|token| !in_pointer(token))
            .is_some_and(|word| is_word(word, "as"))
    }

    pub fn starts_statement(&self) -> bool {
        let is_arrow = |pair: &[TokenTree]| {
            matches!(&pair[0], TokenTree::Punct(mark) if mark.as_char() == '=' && mark.spacing() == Spacing::Joint)
                && is_punct(&pair[1], '>')
        };
        let mut before = self.before;
        while let [earlier @ .., hash, TokenTree::Group(_)] = before {
            if !is_punct(hash, '#') {
                break;
            }
            before = earlier;
        }
        // The braces of a `match` hold arms.
        self.in_braces
            && before.last().is_none_or(ends_statement)
            && !self.after.windows(2).any(is_arrow)
    }
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

fn separates(token: &TokenTree) -> bool {
    is_punct(token, ',') || is_punct(token, ';')
}

fn ends_statement(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            group.stream().into_iter().last().is_some_and(|last| ends_statement(&last))
        }
        _ => is_punct(token, ';') || is_group(token, Delimiter::Brace),
    }
}
