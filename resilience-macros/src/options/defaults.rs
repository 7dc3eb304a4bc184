//! The options of an `impl` block, as defaults for its methods.

use super::parse::split;
use super::row::Property;
use super::table::Options;
use super::value::Source;
use crate::syntax::leaves;
use proc_macro2::TokenStream;

/// A method's options, with the defaults that apply to it.
pub struct Merged {
    defaults: Vec<Run>,
    own: Vec<Run>,
}

impl Merged {
    /// Leaves out each default that the method replaces or excludes.
    pub fn new(defaults: TokenStream, own: TokenStream) -> Self {
        let (mut defaults, own) = (runs(defaults), runs(own));
        let excludes =
            |runs: &[&[Run]]| Options::parse(joined(&runs.concat())).0.check_exclusions().is_err();
        let has = |name: &str| own.iter().any(|run| run.name == name);
        defaults.retain(|default| {
            let default = std::slice::from_ref(default);
            match &*default[0].name {
                // Without its predicate, a method would retry every error.
                "retry_on" | "retry_if" => !has("retry_on") && !has("retry_if"),
                name => {
                    !has(name)
                        && (!excludes(&[default, &own])
                            || excludes(&[default])
                            || excludes(&[&own]))
                }
            }
        });
        Self { defaults, own }
    }

    /// Leaves out each default that would never act on the method, such as `into_error` where nothing makes an error.
    pub fn without_idle_defaults(mut self) -> Self {
        while let Some((name, _)) = Options::parse(self.tokens()).0.idle_option() {
            let Some(index) = self.defaults.iter().position(|run| name == run.name) else { break };
            self.defaults.remove(index);
        }
        self
    }

    pub fn tokens(&self) -> TokenStream {
        joined(&[&self.defaults[..], &self.own].concat())
    }

    pub fn inherited_names(&self) -> Vec<String> {
        self.defaults.iter().map(|run| run.name.clone()).collect()
    }
}

/// The tokens of one option.
#[derive(Clone)]
struct Run {
    name: String,
    tokens: TokenStream,
}

fn runs(tokens: TokenStream) -> Vec<Run> {
    let run = |tokens: TokenStream| {
        let first = leaves(tokens.clone()).into_iter().next();
        Run { name: first.map(|token| token.to_string()).unwrap_or_default(), tokens }
    };
    split(tokens).into_iter().map(run).collect()
}

fn joined(runs: &[Run]) -> TokenStream {
    let with_comma = |run: &Run| {
        let (tokens, last) = (&run.tokens, run.tokens.clone().into_iter().last());
        if last.is_some_and(|last| crate::syntax::is_punct(&last, ',')) {
            code!(#tokens)
        } else {
            code!(#tokens,)
        }
    };
    runs.iter().map(with_comma).collect()
}

impl Options {
    /// Refuses what cannot be a default.
    pub fn check_as_defaults(&self) -> syn::Result<()> {
        self.refuse(
            |property| if let Property::CannotBeDefault(why) = property { Some(why) } else { None },
        )?;
        for (key, guard) in self.guards() {
            if guard.source.into_parts().iter().any(|part| matches!(part, Source::Own { .. })) {
                bail!(
                    key,
                    "this would give each method its own `{}`; to share one, keep it in a field and \
                     write `{key} = self.{key}`, or else write this on each method",
                    guard.type_name
                );
            }
        }
        self.check_exclusions()
    }
}
