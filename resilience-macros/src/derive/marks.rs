//! What is written in `#[classify(...)]`.

use crate::options::suggest::nearest;
use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, LitInt, Member, Meta, Path, Token};

/// The marks that are a verdict, and the variant of `Verdict` for each.
const VERDICTS: [(&str, &str); 4] =
    [("retry", "Retry"), ("busy", "Busy"), ("fail", "Fail"), ("stop", "Stop")];
const NAMES: [&str; 7] = ["retry", "busy", "fail", "stop", "after", "source", "unsent"];
const CHOICES: &str = "`retry`, `busy`, `fail`, `stop`, `after = field` or `source`";

#[derive(Clone)]
pub enum MarkKind {
    /// The name of a variant of `Verdict`.
    Verdict(&'static str),
    After(Member),
    Source,
}

#[derive(Clone)]
pub struct Mark {
    pub name: Ident,
    pub kind: MarkKind,
}

/// The marks on one type, variant or field.
#[derive(Default)]
pub struct Marks {
    pub mark: Option<Mark>,
    pub unsent: Option<Ident>,
    pub crate_path: Option<Path>,
}

impl Marks {
    /// Also gives what it has read before an error.
    pub fn parse(attributes: &[Attribute]) -> (Self, syn::Result<()>) {
        let mut marks = Self::default();
        let mut ours = attributes.iter().filter(|attribute| attribute.path().is_ident("classify"));
        let parsed = ours.try_for_each(|attribute| marks.add_all(attribute));
        let parsed = parsed.and_then(|()| match (&marks.mark, &marks.unsent) {
            (None, Some(unsent)) => bail!(
                unsent,
                "`unsent` goes beside a mark, as in `#[classify(retry, unsent)]` or \
                 `#[classify(source, unsent)]`"
            ),
            _ => Ok(()),
        });
        (marks, parsed)
    }

    /// The marks of a variant or a field.
    pub fn parse_inner(attributes: &[Attribute]) -> syn::Result<Self> {
        let (marks, parsed) = Self::parse(attributes);
        match &marks.crate_path {
            Some(path) => bail!(path, "`crate` goes on the type"),
            None => parsed.map(|()| marks),
        }
    }

    fn add_all(&mut self, attribute: &Attribute) -> syn::Result<()> {
        if !matches!(&attribute.meta, Meta::List(list) if !list.tokens.is_empty()) {
            bail!(attribute, "expected a mark, as in `#[classify(retry)]`: {CHOICES}");
        }
        attribute.parse_args_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                self.add(input)?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        })
    }

    fn add(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let name = Ident::parse_any(input)
            .map_err(|error| syn::Error::new(error.span(), format!("expected {CHOICES}")))?;
        let kind = match &*name.to_string() {
            "crate" => {
                input.parse::<Token![=]>()?;
                self.crate_path = Some(input.call(Path::parse_mod_style)?);
                return Ok(());
            }
            "unsent" if self.unsent.is_some() => bail!(name, "`unsent` is written twice"),
            "unsent" => None,
            "after" => Some(MarkKind::After(field_of_hint(&name, input)?)),
            "source" => Some(MarkKind::Source),
            written => match VERDICTS.iter().find(|(mark, _)| *mark == written) {
                Some((_, verdict)) => Some(MarkKind::Verdict(verdict)),
                None => return Err(unknown(&name)),
            },
        };
        if name != "after" && !input.is_empty() && !input.peek(Token![,]) {
            bail!(name, "`{name}` takes no value, and a comma separates it from the next mark");
        }
        match (kind, &self.mark) {
            (None, _) => self.unsent = Some(name),
            (Some(_), Some(first)) if first.name == name => {
                bail!(name, "`{name}` is written twice")
            }
            (Some(_), Some(first)) => {
                bail!(name, "`{}` and `{name}` both give the verdict; keep one", first.name)
            }
            (Some(kind), None) => self.mark = Some(Mark { name, kind }),
        }
        Ok(())
    }
}

fn field_of_hint(name: &Ident, input: ParseStream<'_>) -> syn::Result<Member> {
    let has_value = input.parse::<Token![=]>().is_ok();
    let is_duration = input.fork().parse::<LitInt>().is_ok_and(|number| number.suffix() != "");
    match input.parse() {
        Ok(field) if has_value && !is_duration && (input.is_empty() || input.peek(Token![,])) => {
            Ok(field)
        }
        _ => bail!(
            name,
            "`after` names the field that holds the wait, as in `after = wait`, or `after = 0` in a tuple"
        ),
    }
}

fn unknown(name: &Ident) -> syn::Error {
    let written = name.to_string();
    let meant = match &*written {
        "transient" | "retryable" => Some("retry"),
        "permanent" | "fatal" => Some("stop"),
        "retry_after" => Some("after"),
        "transparent" | "forward" | "from" | "cause" => Some("source"),
        _ => nearest(&written, NAMES.into_iter().map(|name| (name, name))),
    };
    let advice = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("write {CHOICES}, perhaps with `unsent`"),
    };
    syn::Error::new(name.span(), format!("unknown mark `{name}`; {advice}"))
}
