//! What the name of a method gives away. It is trusted only on the standard library's types, since a
//! user's `len` or `as_request` may well take `self`.

use crate::arguments::types::Kind;
use crate::syntax::peel;
use proc_macro2::Ident;
use syn::Expr;

/// They take `&self` and nothing else.
const GETTERS: &str = "as_bytes as_deref as_os_str as_path as_ptr as_ref as_slice as_str chars \
    display is_empty is_err is_none is_ok is_some iter keys len to_owned to_string to_vec trim values";
/// They take `&self` and one argument.
const SEARCHES: &str = "contains contains_key ends_with starts_with";
/// On a collection or an `Option`, they take `&mut self`.
const MUTATORS: &str = "append as_deref_mut as_mut clear dedup drain entry extend \
    extend_from_slice first_mut get_mut get_or_insert get_or_insert_with insert iter_mut last_mut \
    pop pop_back pop_first pop_front pop_last push push_back push_front remove replace resize retain \
    reverse sort sort_by sort_by_key sort_unstable split_off swap swap_remove take truncate values_mut";

fn is_among(method: &Ident, names: &str) -> bool {
    let method = method.to_string();
    names.split(' ').any(|name| name == method)
}

pub(super) fn only_borrows(receiver: Kind, method: &Ident, has_arguments: bool) -> bool {
    let is_standard = matches!(receiver, Kind::Collection | Kind::Standard);
    (method == "clone" && !has_arguments)
        || (is_standard && is_among(method, if has_arguments { SEARCHES } else { GETTERS }))
}

pub(super) fn changes(receiver: Kind, method: &Ident) -> bool {
    receiver == Kind::Collection && is_among(method, MUTATORS)
}

/// Whether the value visibly goes on borrowing from the expression's variables.
pub fn is_borrow(expr: &Expr) -> bool {
    const PREFIXES: &str = "as_ iter chars chunks lines split keys values";
    const VIEWS: &str = "bytes first get last strip_prefix strip_suffix trim windows";
    const ADAPTERS: &str = "chain cloned copied cycle enumerate expect filter map ok_or peekable \
        rev skip take unwrap unwrap_or zip";
    match peel(expr) {
        Expr::Reference(_) => true,
        Expr::Try(tried) => is_borrow(&tried.expr),
        Expr::MethodCall(call) if is_among(&call.method, ADAPTERS) => is_borrow(&call.receiver),
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
                || is_among(&call.method, VIEWS)
        }
        _ => false,
    }
}
