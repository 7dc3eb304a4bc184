//! Small questions about syntax that several stages ask.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Stmt, Type, token};

/// Looks through parentheses and the invisible group around a `macro_rules!` fragment.
pub fn peel(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Group(group) => &group.expr,
            Expr::Paren(paren) => &paren.expr,
            _ => return expr,
        };
    }
}

pub fn peel_type(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            _ => return ty,
        };
    }
}

/// The name, if `expr` is nothing more.
pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match peel(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The `x` in `x.field[i]`.
pub fn root(place: &Expr) -> Option<&Ident> {
    match peel(place) {
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. }) => root(base),
        other => as_ident(other),
    }
}

/// Whether it is spelled as a `static` or a `const` is.
pub fn is_constant_name(name: &Ident) -> bool {
    let name = name.to_string();
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

pub fn is_comparison(operator: BinOp) -> bool {
    matches!(
        operator,
        BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)
    )
}

pub fn is_compound_assignment(operator: BinOp) -> bool {
    !is_comparison(operator) && operator.to_token_stream().to_string().ends_with('=')
}

/// Short code as people type it, for an error to quote. The tokens' own text has a space after each.
pub fn as_written(tokens: TokenStream) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    tokens.into_iter().fold(String::new(), |text, token| {
        let next = match &token {
            TokenTree::Group(group) => {
                let inner = as_written(group.stream());
                match group.delimiter() {
                    Delimiter::Parenthesis => format!("({inner})"),
                    Delimiter::Bracket => format!("[{inner}]"),
                    Delimiter::Brace => format!("{{ {inner} }}"),
                    Delimiter::None => inner,
                }
            }
            TokenTree::Ident(name) => super::receiver::shown_name(name),
            other => other.to_string(),
        };
        let is_apart = text.ends_with(',')
            || text.ends_with("&mut")
            || (text.ends_with(is_in_word) && next.starts_with(is_in_word));
        text + if is_apart { " " } else { "" } + &next
    })
}

/// `names` are separated by spaces.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The type behind any references.
pub fn referent(mut ty: &Type) -> &Type {
    while let Type::Reference(reference) = peel_type(ty) {
        ty = &reference.elem;
    }
    ty
}

/// Whether two identifiers are the same name, with or without `r#`.
pub fn same_name(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw()
}

/// Whether names with these spans come from the same macro expansion, and so can see each other.
///
/// Stable Rust cannot compare spans, but their `Debug` text shows a place and an expansion. With the
/// place made equal, only the expansion can differ.
pub fn same_hygiene(a: Span, b: Span) -> bool {
    let [a, b] = [a, b].map(|span| format!("{:?}", span.located_at(Span::call_site())));
    a == b
}

pub fn first_span(tokens: &impl ToTokens) -> Span {
    tokens.to_token_stream().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

/// Every token but the groups, at any depth.
pub fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let flatten = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(flatten).collect()
}

pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == wanted)
}

/// Parses a block that has been rewritten as tokens.
pub fn reparsed(block: TokenStream) -> Option<Block> {
    let parse = |input: ParseStream<'_>| {
        let content;
        lenient_block(syn::braced!(content in input), &content)
    };
    syn::parse::Parser::parse2(parse, block).ok()
}

/// Parses the rest of a block. A half-typed one stays as tokens, for rustc and editors to judge.
pub fn lenient_block(brace_token: token::Brace, content: ParseStream<'_>) -> syn::Result<Block> {
    let tokens: TokenStream = content.parse()?;
    let stmts = syn::parse::Parser::parse2(Block::parse_within, tokens.clone());
    Ok(Block { brace_token, stmts: stmts.unwrap_or_else(|_| vec![verbatim(tokens)]) })
}

pub fn verbatim(tokens: TokenStream) -> Stmt {
    Stmt::Expr(Expr::Verbatim(tokens), None)
}

/// Adds an empty statement, which keeps `unused_braces` quiet about a block that has been moved.
pub fn excuse_braces(block: &mut Block) {
    block.stmts.insert(0, verbatim(code!(;)));
}

/// `ty` as it can be written in a function's body: with `_` for each `impl Trait`.
pub fn nameable(ty: &Type) -> Type {
    struct InferImplTrait;
    impl VisitMut for InferImplTrait {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = Type::Verbatim(code!(_)),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }

        skip!(visit_expr_mut: &mut Expr);
    }
    let mut ty = ty.clone();
    InferImplTrait.visit_type_mut(&mut ty);
    ty
}

/// `group` with other content.
pub fn refilled(group: &Group, content: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), content);
    refilled.set_span(group.span());
    refilled
}

/// One error that reports them all.
pub fn combined(errors: impl IntoIterator<Item = syn::Error>) -> Option<syn::Error> {
    errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    })
}
