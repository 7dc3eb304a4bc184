//! reqwest follows redirects below every middleware, so a response may not be the request's own.

use reqwest::{Response, Url};
use resilience::Verdict;

/// An extension of a response that came from another URL than the request's.
#[derive(Clone, Copy)]
pub(crate) struct Redirected {
    to_another_origin: bool,
}

impl Redirected {
    pub(crate) fn mark(response: &mut Response, requested: &Url) {
        // The fragment and the credentials are left out, since the response's URL lacks them.
        let (url, to_another_origin) =
            (response.url(), response.url().origin() != requested.origin());
        if to_another_origin || (url.path(), url.query()) != (requested.path(), requested.query()) {
            response.extensions_mut().insert(Self { to_another_origin });
        }
    }

    pub(crate) fn of(response: &Response) -> Option<Self> {
        response.extensions().get().copied()
    }

    /// Another origin's hint says nothing about the other requests to this one.
    pub(crate) fn confine(self, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::After(hint) if self.to_another_origin => Verdict::AfterUnshared(hint),
            _ => verdict,
        }
    }
}
