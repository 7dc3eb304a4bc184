//! The variables that a function's parameters bind.

use super::types::{self, Kind};
use crate::syntax::hygiene::own_span;
use crate::syntax::{is_word, leaves, peel_type, same_hygiene};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, FnArg, Generics, Local, Meta, MetaList, Pat, PatIdent, Receiver, ReceiverKind,
    Signature, Token, Type,
};

pub struct Parameter {
    pub ident: Ident,
    pub name: String,
    pub kind: Kind,
    /// `None` for most receivers, and inside a pattern that the type does not mirror.
    pub ty: Option<Type>,
    pub is_generic: bool,
    pub declared_mut: Option<Token![mut]>,
    /// `ref mut x` changes the argument itself, as `mut x` does.
    pub is_ref_mut: bool,
    pub attributes: Vec<Attribute>,
}

/// Where each parameter is bound: in the signature or, under `#[async_trait]`, in a `let`.
pub struct Parameters<'a> {
    generics: &'a Generics,
    sites: Vec<Site<'a>>,
}

enum Site<'a> {
    Receiver { receiver: &'a mut Receiver, rebound: Option<&'a mut Pat> },
    Pattern { pat: &'a mut Pat, ty: &'a Type, attrs: &'a [Attribute] },
}

impl<'a> Parameters<'a> {
    pub fn new(signature: &'a mut Signature, rebindings: Vec<&'a mut Local>) -> Self {
        let mut rebindings = rebindings.into_iter().peekable();
        let mut rebound = |name: &Ident| {
            let takes_it = |local: &&mut Local| {
                let value = local.init.iter().flat_map(|init| leaves(init.expr.to_token_stream()));
                value.into_iter().any(|token| is_word(&token, &name.to_string()))
            };
            rebindings.next_if(takes_it).map(|local| &mut local.pat)
        };
        let sites = signature.inputs.iter_mut().map(|input| match input {
            FnArg::Receiver(receiver) => {
                Site::Receiver { rebound: rebound(&receiver.self_token.into()), receiver }
            }
            FnArg::Typed(typed) => {
                let rebound =
                    if let Pat::Ident(pat) = &*typed.pat { rebound(&pat.ident) } else { None };
                Site::Pattern {
                    pat: rebound.unwrap_or(&mut typed.pat),
                    ty: &typed.ty,
                    attrs: &typed.attrs,
                }
            }
        });
        Self { generics: &signature.generics, sites: sites.collect() }
    }

    pub fn list(&self) -> Vec<Parameter> {
        let mut collector =
            Collector { generics: self.generics, attributes: Vec::new(), found: Vec::new() };
        for (position, site) in self.sites.iter().enumerate() {
            match site {
                Site::Receiver { receiver, rebound } => {
                    collector.receiver(receiver, rebound.as_deref())
                }
                Site::Pattern { pat, ty, attrs } => {
                    collector.attributes = inherited(attrs);
                    let named = matches!(pat, Pat::Wild(_)).then(|| named_wildcard(position));
                    collector.pattern(named.as_ref().unwrap_or(pat), Some(ty), None);
                }
            }
        }
        collector.found
    }

    /// A parameter's `mut` is no part of the signature that callers and docs see.
    pub fn set_mutable(&mut self, ident: &Ident, is_mutable: bool) {
        let mut visitor = SetMutable { ident, is_mutable };
        for (position, site) in self.sites.iter_mut().enumerate() {
            if let Site::Pattern { pat: pat @ Pat::Wild(_), .. } = site {
                if *ident == wildcard_name(position) {
                    **pat = named_wildcard(position);
                }
            }
            match site {
                Site::Receiver { rebound: Some(pat), .. } | Site::Pattern { pat, .. } => {
                    visitor.visit_pat_mut(pat)
                }
                Site::Receiver { receiver, .. } if ident == "self" => {
                    visitor.apply(&mut receiver.mutability)
                }
                Site::Receiver { .. } => {}
            }
        }
    }
}

/// A `_` parameter gets a name only if it has to be moved.
fn wildcard_name(position: usize) -> Ident {
    Ident::new(&format!("__unused{position}"), own_span())
}

fn named_wildcard(position: usize) -> Pat {
    let name = wildcard_name(position);
    syn::parse_quote!(#name)
}

struct SetMutable<'a> {
    ident: &'a Ident,
    is_mutable: bool,
}

impl SetMutable<'_> {
    fn apply(&self, mutability: &mut Option<Token![mut]>) {
        // The user's span: rustc leaves a variable from a macro nameless in its errors.
        let token = mutability.unwrap_or(Token![mut](self.ident.span()));
        *mutability = self.is_mutable.then_some(token);
    }
}

impl VisitMut for SetMutable<'_> {
    fn visit_pat_ident_mut(&mut self, pat: &mut PatIdent) {
        if pat.ident == *self.ident && same_hygiene(pat.ident.span(), self.ident.span()) {
            self.apply(&mut pat.mutability);
        }
        visit_mut::visit_pat_ident_mut(self, pat);
    }

    skip!(visit_expr_mut: &mut syn::Expr, visit_block_mut: &mut syn::Block, visit_type_mut: &mut Type, visit_path_mut: &mut syn::Path);
}

/// The attributes that code for a parameter must repeat.
fn inherited(attrs: &[Attribute]) -> Vec<Attribute> {
    let repeated = |attr: &Attribute| match &attr.meta {
        // A repeated `expect` might not be met.
        Meta::List(MetaList { path, tokens, .. }) if path.is_ident("expect") => {
            Some(syn::parse_quote!(#[allow(#tokens)]))
        }
        meta => {
            (meta.path().is_ident("cfg") || meta.path().is_ident("allow")).then(|| attr.clone())
        }
    };
    attrs.iter().filter_map(repeated).collect()
}

struct Collector<'a> {
    generics: &'a Generics,
    attributes: Vec<Attribute>,
    found: Vec<Parameter>,
}

impl Collector<'_> {
    fn receiver(&mut self, receiver: &Receiver, rebound: Option<&Pat>) {
        let kind = match &receiver.kind {
            ReceiverKind::Reference(_, _, None) => Kind::Copy,
            ReceiverKind::Reference(_, _, Some(_)) => Kind::Unique,
            ReceiverKind::Typed(_, ty) => types::kind(ty, self.generics),
            _ => Kind::Owned,
        };
        let (ident, declared_mut) = match rebound {
            // `#[async_trait]` turns `&mut self` into `let mut __self`, which is not the user's `mut`.
            Some(Pat::Ident(pat)) if matches!(receiver.kind, ReceiverKind::Reference(..)) => {
                (pat.ident.clone(), None)
            }
            Some(Pat::Ident(pat)) => (pat.ident.clone(), pat.mutability),
            _ => (receiver.self_token.into(), receiver.mutability),
        };
        let (name, attributes) = ("self".to_owned(), inherited(&receiver.attrs));
        self.found.push(Parameter {
            ident,
            name,
            kind,
            ty: if let ReceiverKind::Typed(_, ty) = &receiver.kind {
                Some((**ty).clone())
            } else {
                None
            },
            declared_mut,
            is_generic: false,
            is_ref_mut: false,
            attributes,
        });
    }

    /// `behind` is the kind of reference that the pattern has been matched through, if any.
    fn pattern(&mut self, pat: &Pat, ty: Option<&Type>, behind: Option<Kind>) {
        let ty = ty.map(peel_type);
        match (pat, ty) {
            (Pat::Ident(pat), _) => self.binding(pat, ty, behind),
            (Pat::Paren(paren), _) => self.pattern(&paren.pat, ty, behind),
            (Pat::Or(or), _) => {
                or.cases.iter().take(1).for_each(|case| self.pattern(case, ty, behind))
            }
            (Pat::Reference(pat), Some(Type::Reference(ty))) => {
                self.pattern(&pat.pat, Some(&ty.elem), None)
            }
            (Pat::Reference(pat), _) => self.pattern(&pat.pat, None, None),
            (_, Some(Type::Reference(reference))) => {
                let is_unique = reference.mutability.is_some() && behind != Some(Kind::Copy);
                self.pattern(
                    pat,
                    Some(&reference.elem),
                    Some(if is_unique { Kind::Unique } else { Kind::Copy }),
                );
            }
            (Pat::Tuple(tuple), Some(Type::Tuple(ty))) if tuple.elems.len() == ty.elems.len() => {
                tuple
                    .elems
                    .iter()
                    .zip(&ty.elems)
                    .for_each(|(pat, ty)| self.pattern(pat, Some(ty), behind));
            }
            (
                Pat::Tuple(syn::PatTuple { elems, .. })
                | Pat::TupleStruct(syn::PatTupleStruct { elems, .. })
                | Pat::Slice(syn::PatSlice { elems, .. }),
                _,
            ) => {
                elems.iter().for_each(|pat| self.pattern(pat, None, behind));
            }
            (Pat::Struct(pat), _) => {
                pat.fields.iter().for_each(|field| self.pattern(&field.pat, None, behind))
            }
            _ => {}
        }
    }

    fn binding(&mut self, pat: &PatIdent, ty: Option<&Type>, behind: Option<Kind>) {
        let is_ref_mut = pat.by_ref.is_some() && pat.mutability.is_some();
        let kind = match (pat.by_ref, behind) {
            (Some(_), _) if is_ref_mut => Kind::Unique,
            (Some(_), _) => Kind::Copy,
            (None, Some(reference)) if pat.mutability.is_none() => reference,
            _ => ty.map_or(Kind::Unknown, |ty| types::kind(ty, self.generics)),
        };
        // `Marker: Marker` matches a unit struct and binds nothing.
        let name = pat.ident.to_string();
        if !pat.ident.unraw().to_string().starts_with(char::is_uppercase)
            || pat.mutability.is_some()
            || !is_named(ty, &pat.ident)
        {
            let (ident, declared_mut, attributes) =
                (pat.ident.clone(), pat.mutability, self.attributes.clone());
            let is_generic = ty.is_some_and(|ty| types::is_generic(ty, self.generics));
            self.found.push(Parameter {
                ident,
                name,
                kind,
                ty: ty.cloned(),
                is_generic,
                declared_mut,
                is_ref_mut,
                attributes,
            });
        }
        if let Some((_, inner)) = &pat.subpat {
            self.pattern(inner, ty, behind);
        }
    }
}

/// Whether the type has this name, or may have.
fn is_named(ty: Option<&Type>, name: &Ident) -> bool {
    match ty {
        Some(Type::Path(ty)) => ty.path.segments.last().is_some_and(|last| last.ident == *name),
        other => other.is_none(),
    }
}
