//! Checks the names in the options against the parameters.

use super::parameters::Parameter;
use super::usage;
use crate::options::{Breaker, DurationValue, Given, Number, Options};
use crate::syntax::same_name;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

pub fn check(parameters: &[Parameter], options: &Options) -> syn::Result<()> {
    let is_parameter =
        |name: &Ident| parameters.iter().any(|parameter| same_name(&parameter.ident, name));
    if let Some(name) = options.named_parameters().find(|name| !is_parameter(name)) {
        let all: Vec<_> = (parameters.iter().filter(|parameter| !parameter.name.starts_with("__")))
            .map(|parameter| format!("`{}`", parameter.name))
            .collect();
        let advice = if all.is_empty() {
            "it has none".to_owned()
        } else {
            format!("it has {}", all.join(", "))
        };
        bail!(name, "`{name}` is not a parameter of this function; {advice}");
    }
    if let Some(name) = options.variables().find(|name| is_parameter(name)) {
        bail!(name, "this would hide the parameter `{name}`; choose another name");
    }

    if let Some(Given { value: Breaker::Own { failures, open_for }, key }) = &options.breaker {
        let mut settings = TokenStream::new();
        if let Number::Expr(expr) = failures {
            expr.to_tokens(&mut settings);
        }
        if let DurationValue::Expr(expr) = open_for {
            expr.to_tokens(&mut settings);
        }
        if let Some(index) =
            usage::mentions(parameters, settings).iter().position(|mentioned| *mentioned)
        {
            let name = &parameters[index].name;
            bail!(
                key,
                "this one breaker serves every call, so it cannot depend on `{name}`; keep a \
                 `CircuitBreaker` in a field and write `breaker = self.breaker`"
            );
        }
    }
    Ok(())
}
