//! What lies outside the body: the options, and the values that outlive an attempt.

use super::place::{Access, Cursor, Place};
use super::table;
use crate::arguments::{Kind, Parameter};
use crate::options::{Options, PlaceName, Property, Retries};
use crate::plan::Form;
use crate::syntax::{is_constant_name, is_word, leaves, peel_type, same_name};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::{GenericArgument, Generics, PathArguments, Type, TypeParamBound, WherePredicate};

pub struct Surroundings<'a> {
    pub options: &'a Options,
    pub form: Form,
    /// `None` for a block, to which any variable that it has not declared is from outside.
    pub function: Option<Function<'a>>,
}

pub struct Function<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub parameters: &'a [Parameter],
    /// With `self`.
    pub inputs: usize,
    pub recursion: Recursion,
}

/// How the function can call itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Recursion {
    /// An `async fn` needs a box around the call.
    Boxed,
    /// It is blocking, or `#[async_trait]` boxes it.
    Direct,
    /// `#[async_recursion]` says that it does.
    Declared,
}

impl Surroundings<'_> {
    /// The body runs more than once, in turn or side by side.
    pub fn repeats(&self) -> bool {
        !self.options.never_retries() || self.options.hedge.is_some()
    }

    /// An attempt can be dropped at any `.await`.
    pub fn cuts_off(&self) -> bool {
        self.options.any(Property::CutsOff) || self.options.hedge.is_some()
    }

    /// An attempt that was dropped may be followed by another, or lose to another.
    pub fn repeats_after_cut(&self) -> bool {
        let Options { timeout, dependency, hedge, .. } = self.options;
        self.repeats() && (timeout.is_some() || dependency.is_some() || hedge.is_some())
    }

    /// An `Ok` may be retried too: `retry_if` judges it, or the stream in it breaks.
    pub fn judges_successes(&self) -> bool {
        self.options.retry_if.is_some() || self.form == Form::Stream
    }

    /// Whether each level of a recursion has retries of its own that can run out.
    pub fn multiplies_attempts(&self) -> bool {
        let Options { single_layer, dependency, retrier, retries, .. } = self.options;
        let Options { deadline, max_elapsed, max_total_delay, .. } = self.options;
        let has_time_limit =
            deadline.is_some() || max_elapsed.is_some() || max_total_delay.is_some();
        let is_endless = !has_time_limit
            && retries.as_ref().is_some_and(|given| matches!(given.value, Retries::Forever));
        let has_one_count = single_layer.is_some() || dependency.is_some() || retrier.is_some();
        !(self.options.never_retries() || is_endless || has_one_count)
    }

    pub fn is_state(&self, name: &str) -> bool {
        self.options.state_variables().any(|variable| variable.name == name)
    }

    /// Whether the user has said that changes to the place carry over.
    pub fn is_answered(&self, place: &PlaceName) -> bool {
        self.is_state(place.root())
            || self.options.resumed().any(|resumed| resumed.name.contains(place))
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.function.as_ref()?.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// What a name means that the body has not declared.
    pub fn place(&self, ident: &Ident) -> Option<Place> {
        let name = PlaceName::of(ident);
        let is_fresh = self.options.is_fresh(ident);
        if is_constant_name(ident) {
            Some(Place::new(name, Access::Shared))
        } else if let Some(parameter) = self.parameter(name.root()) {
            Some(self.of_parameter(parameter, name, is_fresh))
        } else if is_fresh {
            Some(Place { has_spare_clone: true, ..Place::new(name, Access::Cloned) })
        } else if self.function.is_none() || self.is_state(name.root()) {
            Some(Place::new(name, Access::Unique))
        } else {
            None
        }
    }

    fn of_parameter(&self, parameter: &Parameter, name: PlaceName, is_fresh: bool) -> Place {
        let generics = self.function.as_ref().map(|function| function.generics);
        let spelled =
            parameter.ty.as_ref().zip(generics).map(|(ty, generics)| spelling(ty, generics));
        let Spelling { reference, cursor } = spelled.unwrap_or_default();
        let reference = match parameter.kind {
            Kind::Unique | Kind::Pinned => Some(Access::Unique),
            Kind::Copy => Some(Access::Shared),
            _ => reference,
        };
        // Where the body runs once, a value that the function owns ends with the attempt.
        let carries_on = self.repeats() && self.options.hedge.is_none() && !is_fresh;
        let access = match reference {
            Some(Access::Unique) => Access::Unique,
            _ if parameter.declared_mut.is_some() && carries_on => Access::Unique,
            Some(access) => access,
            None => Access::Cloned,
        };
        let cursor = cursor.filter(|_| self.repeats() || reference.is_some());
        let has_spare_clone = self.repeats() && parameter.kind.may_own();
        Place { name, access, is_reference: reference.is_some(), has_spare_clone, cursor }
    }

    /// Whether anybody is likely to notice when the value is dropped.
    pub fn is_handle(&self, place: &PlaceName) -> bool {
        let whole = self.parameter(place.root()).filter(|_| place.0.len() == 1);
        let words = leaves(whole.and_then(|parameter| parameter.ty.as_ref()).to_token_stream());
        let mut words = words.iter().map(ToString::to_string).chain([place.last().to_owned()]);
        words.any(|word| table::is_handle(&word))
    }
}

/// What a parameter's type says.
#[derive(Default)]
struct Spelling {
    /// The access that the type gives to a value that the caller keeps.
    reference: Option<Access>,
    cursor: Option<Cursor>,
}

fn spelling(ty: &Type, generics: &Generics) -> Spelling {
    let with_cursor = |cursor| Spelling { reference: None, cursor };
    let behind = |access, ty| Spelling { reference: Some(access), ..spelling(ty, generics) };
    let path = match peel_type(ty) {
        Type::Reference(to) if to.mutability.is_some() => return behind(Access::Unique, &to.elem),
        Type::Reference(to) => return behind(Access::Shared, &to.elem),
        Type::ImplTrait(opaque) => return with_cursor(of_bounds(&opaque.bounds)),
        Type::TraitObject(object) => return with_cursor(of_bounds(&object.bounds)),
        Type::Path(path) => &path.path,
        _ => return Spelling::default(),
    };
    let Some(last) = path.segments.last() else { return Spelling::default() };
    if generics.type_params().any(|known| path.is_ident(&known.ident)) {
        return with_cursor(of_bounds(bounds_of(&last.ident, generics)));
    }
    let inner = match &last.arguments {
        PathArguments::AngleBracketed(list) => {
            list.args.iter().find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            })
        }
        _ => None,
    };
    match (&*last.ident.to_string(), inner) {
        ("Arc" | "Rc", Some(inner)) => behind(Access::Shared, inner),
        ("Box" | "Pin" | "Option" | "Mutex" | "RwLock" | "RefCell", Some(inner)) => {
            spelling(inner, generics)
        }
        // Many an API has a `File` that is only a record, and a database's `Cursor` has no parameter.
        ("File", _) if path.segments.iter().rev().nth(1).is_some_and(|up| up.ident != "fs") => {
            Spelling::default()
        }
        ("Cursor", Some(_)) => with_cursor(Some(Cursor::Reader)),
        // Where these are types and not traits, they are the user's own.
        ("Read" | "Write" | "Stream", _) => Spelling::default(),
        (name, _) => with_cursor(table::cursor(name)),
    }
}

fn bounds_of<'a>(name: &Ident, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    let declared = generics.type_params().filter(|known| same_name(&known.ident, name));
    let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let further = clauses.filter_map(|predicate| match predicate {
        WherePredicate::Type(bounded) => {
            let tokens = leaves(bounded.bounded_ty.to_token_stream());
            matches!(&tokens[..], [only] if is_word(only, &name.to_string()))
                .then_some(&bounded.bounds)
        }
        _ => None,
    });
    declared.map(|known| &known.bounds).chain(further).flatten().collect()
}

fn of_bounds<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Option<Cursor> {
    let cursors = bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => {
            table::cursor(&bound.path.segments.last()?.ident.to_string())
        }
        _ => None,
    });
    cursors.reduce(|first, next| if first == next { first } else { Cursor::Connection })
}
