//! What the spelling of a type gives away.

use crate::syntax::{is_punct, is_word, leaves, peel_type};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{GenericArgument, Generics, Path, PathArguments, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A shared reference or a primitive.
    Copy,
    /// `&mut T`
    Unique,
    /// `Pin<&mut T>`
    Pinned,
    /// A collection or an `Option` of the standard library, whose methods we know.
    Collection(&'static str),
    /// Another type of the standard library whose getters we know. It is always `Clone`.
    Standard(&'static str),
    /// Moves when it is passed on.
    Owned,
    /// May be a `&mut T` under another name.
    Unknown,
}

const PRIMITIVES: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];
const STANDARD: &[&str] = &["String", "PathBuf", "OsString"];
const COLLECTIONS: &[&str] =
    &["Vec", "VecDeque", "BinaryHeap", "Option", "HashMap", "HashSet", "BTreeMap", "BTreeSet"];

impl Kind {
    /// Whether dropping the argument can have an effect.
    pub fn may_own(self) -> bool {
        !matches!(self, Self::Copy | Self::Unique | Self::Pinned)
    }
}

pub fn kind(ty: &Type, generics: &Generics) -> Kind {
    match peel_type(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Kind::Unique,
        Type::Reference(_) | Type::Ptr(_) | Type::FnPtr(_) => Kind::Copy,
        Type::Tuple(_) | Type::Array(_) | Type::ImplTrait(_) => Kind::Owned,
        Type::Path(path)
            if generics.type_params().any(|known| path.path.is_ident(&known.ident)) =>
        {
            Kind::Owned
        }
        Type::Path(path) => kind_of_path(&path.path, generics),
        _ => Kind::Unknown,
    }
}

fn kind_of_path(path: &Path, generics: &Generics) -> Kind {
    let Some(last) = path.segments.last() else { return Kind::Unknown };
    let arguments: Vec<_> = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().collect(),
        _ => Vec::new(),
    };
    let one_of = |names: &[&'static str]| {
        names.iter().copied().find(|name| is_std(path) && last.ident == name)
    };
    let holds_unique =
        matches!(arguments[..], [GenericArgument::Type(ty)] if kind(ty, generics) == Kind::Unique);

    if last.ident == "Pin" && holds_unique {
        Kind::Pinned
    } else if one_of(PRIMITIVES).is_some() {
        Kind::Copy
    } else if let Some(name) = one_of(STANDARD) {
        Kind::Standard(name)
    } else if let Some(name) = one_of(COLLECTIONS).filter(|_| !arguments.is_empty()) {
        Kind::Collection(name)
    } else if arguments.iter().any(|argument| matches!(argument, GenericArgument::Lifetime(_))) {
        Kind::Unknown
    } else {
        Kind::Owned
    }
}

fn is_std(path: &Path) -> bool {
    path.segments.len() == 1
        || ["std", "core", "alloc"].iter().any(|root| path.segments[0].ident == root)
}

/// Whether the type shows a lifetime other than `'static`.
pub fn may_borrow(ty: &Type) -> bool {
    let tokens = leaves(ty.to_token_stream());
    tokens.windows(2).any(|pair| {
        (is_punct(&pair[0], '&') && !is_punct(&pair[1], '\''))
            || (is_punct(&pair[0], '\'') && !is_word(&pair[1], "static"))
    })
}

/// Whether the type is made only of standard ones that own their data. Any other may hide a lifetime.
pub fn cannot_borrow(ty: &Type) -> bool {
    leaves(ty.to_token_stream()).iter().all(|token| match token {
        TokenTree::Ident(word) => {
            [PRIMITIVES, STANDARD, COLLECTIONS].concat().iter().any(|name| word == name)
        }
        other => !is_punct(other, '&'),
    })
}

/// Whether the caller chooses a part of the type.
pub fn is_generic(ty: &Type, generics: &Generics) -> bool {
    let is_parameter = |word| generics.type_params().any(|known| known.ident == word);
    leaves(ty.to_token_stream())
        .into_iter()
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "impl" || is_parameter(word.clone())))
}
