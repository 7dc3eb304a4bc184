//! What the spelling of a type gives away.

use crate::syntax::{is_punct, is_word, leaves, peel_type};
use quote::ToTokens;
use syn::{GenericArgument, Generics, Path, PathArguments, Type, TypeParamBound, WherePredicate};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A shared reference or a primitive.
    Copy,
    /// `&mut T`
    Unique,
    /// `Pin<&mut T>`
    Pinned,
    /// Certainly `Clone`.
    Clone,
    /// Moves when it is passed on.
    Owned,
    /// May be a `&mut T` under another name.
    Unknown,
}

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];
const ALWAYS_CLONE: &[&str] = &["String", "PathBuf", "OsString", "Duration", "Arc", "Rc"];
const CLONE_LIKE_CONTENT: &[&str] =
    &["Vec", "VecDeque", "Option", "Box", "HashMap", "HashSet", "BTreeMap", "BTreeSet"];

pub fn kind(ty: &Type, generics: &Generics) -> Kind {
    let all_clone = |types: &[&Type]| {
        types.iter().all(|ty| matches!(kind(ty, generics), Kind::Copy | Kind::Clone))
    };
    match peel_type(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Kind::Unique,
        Type::Reference(_) | Type::Ptr(_) | Type::FnPtr(_) => Kind::Copy,
        Type::Tuple(tuple) if all_clone(&tuple.elems.iter().collect::<Vec<_>>()) => Kind::Clone,
        Type::Array(array) if all_clone(&[&array.elem]) => Kind::Clone,
        Type::ImplTrait(bounded) if bounded.bounds.iter().any(is_clone_bound) => Kind::Clone,
        Type::Tuple(_) | Type::Array(_) | Type::ImplTrait(_) => Kind::Owned,
        Type::Path(path) => {
            let Some(last) = path.path.segments.last() else { return Kind::Unknown };
            let arguments: Vec<_> = match &last.arguments {
                PathArguments::AngleBracketed(list) => list.args.iter().collect(),
                _ => Vec::new(),
            };
            let contents: Vec<_> =
                (arguments.iter())
                    .filter_map(|argument| {
                        if let GenericArgument::Type(ty) = argument { Some(ty) } else { None }
                    })
                    .collect();
            let is_one_of =
                |names: &[&str]| is_std(&path.path) && names.iter().any(|name| last.ident == name);

            if last.ident == "Pin"
                && matches!(contents[..], [pointer] if kind(pointer, generics) == Kind::Unique)
            {
                Kind::Pinned
            } else if is_one_of(PRIMITIVES) {
                Kind::Copy
            } else if is_one_of(ALWAYS_CLONE)
                || (is_one_of(CLONE_LIKE_CONTENT) && !contents.is_empty() && all_clone(&contents))
                || has_clone_bound(&path.path, generics)
            {
                Kind::Clone
            } else if arguments
                .iter()
                .any(|argument| matches!(argument, GenericArgument::Lifetime(_)))
            {
                Kind::Unknown
            } else {
                Kind::Owned
            }
        }
        _ => Kind::Unknown,
    }
}

fn is_std(path: &Path) -> bool {
    path.segments.len() == 1
        || ["std", "core", "alloc"].iter().any(|root| path.segments[0].ident == root)
}

fn is_clone_bound(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if bound.path.is_ident("Clone") || bound.path.is_ident("Copy"))
}

fn has_clone_bound(path: &Path, generics: &Generics) -> bool {
    let inline = generics
        .type_params()
        .filter(|parameter| path.is_ident(&parameter.ident))
        .map(|parameter| &parameter.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_where_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(predicate) => match &predicate.bounded_ty {
            Type::Path(bounded)
                if path.get_ident().is_some_and(|name| bounded.path.is_ident(name)) =>
            {
                Some(&predicate.bounds)
            }
            _ => None,
        },
        _ => None,
    });
    inline.chain(in_where_clause).flatten().any(is_clone_bound)
}

/// Whether the type shows a lifetime other than `'static`.
pub fn may_borrow(ty: &Type) -> bool {
    let tokens = leaves(ty.to_token_stream());
    tokens.windows(2).any(|pair| {
        (is_punct(&pair[0], '&') && !is_punct(&pair[1], '\''))
            || (is_punct(&pair[0], '\'') && !is_word(&pair[1], "static"))
    })
}
