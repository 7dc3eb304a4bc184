//! Tells the metrics of two methods with one name apart.

/// Where a call's method is defined. It is empty for other calls, and in a build without metrics.
#[derive(Clone, Copy, Default)]
pub struct Method {
    /// Gives the method's name, and the type name of something inside it, since a macro on a method cannot see its `impl`.
    #[cfg(feature = "metrics")]
    pub place: Option<fn() -> [&'static str; 2]>,
}

impl Method {
    pub const NONE: Self = Self {
        #[cfg(feature = "metrics")]
        place: None,
    };

    pub(super) fn name(self) -> Option<&'static str> {
        #[cfg(feature = "metrics")]
        return self.place.map(|place| place()[0]);
        #[cfg(not(feature = "metrics"))]
        None
    }

    /// `Type::name` for a method.
    #[cfg(feature = "metrics")]
    pub(super) fn label(self, name: &'static str) -> metrics::SharedString {
        match self.place.and_then(|place| owner(place()[1], name)) {
            Some(owner) => format!("{owner}::{name}").into(),
            None => name.into(),
        }
    }
}

/// Reads `a::Type<T>::name::..`, `<a::Type as b::Trait>::name::..` and `a::<impl b::Trait for c::Type>::name::..`.
#[cfg(feature = "metrics")]
fn owner<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let (before, _) = path.rsplit_once(&format!("::{name}::"))?;
    let after_impl = before.rsplit_once(" for ").or(before.rsplit_once("<impl "));
    let own_path = after_impl.map_or(before, |(_, rest)| rest).trim_start_matches(['<', '&']);
    let own_path = own_path.trim_start_matches("mut ").trim_start_matches("dyn ");
    own_path.split(['<', '>', ' ']).next()?.rsplit("::").next()
}

/// The [`Method`] that this is written in.
#[cfg(feature = "metrics")]
#[doc(hidden)]
#[macro_export]
macro_rules! __this_method {
    ($name:literal) => {
        $crate::__private::Method {
            place: $crate::__private::Some(|| [$name, ::core::any::type_name_of_val(&|| ())]),
        }
    };
}

#[cfg(not(feature = "metrics"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __this_method {
    ($name:literal) => {
        $crate::__private::Method::NONE
    };
}
