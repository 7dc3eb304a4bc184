//! reqwest follows redirects below every middleware, so a response may not be the request's own.

use reqwest::{Response, Url};
use resilience::Verdict;

/// The mark on a response that came from another URL than the request's.
#[derive(Clone, Copy)]
pub(crate) struct Redirected {
    to_another_origin: bool,
}

impl Redirected {
    pub(crate) fn mark(response: &mut Response, requested: &Url) {
        // The fragment and the credentials are left out, since the response's URL lacks them.
        let (url, to_another_origin) =
            (response.url(), response.url().origin() != requested.origin());
        let has_moved =
            to_another_origin || (url.path(), url.query()) != (requested.path(), requested.query());
        Self::set(response, has_moved.then_some(Self { to_another_origin }));
    }

    /// Another origin's hint says nothing about the other requests to this one.
    pub(crate) fn confine(self, verdict: Verdict) -> Verdict {
        match verdict {
            Verdict::After(hint) if self.to_another_origin => Verdict::AfterUnshared(hint),
            _ => verdict,
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Redirected {
    fn set(response: &mut Response, mark: Option<Self>) {
        if let Some(mark) = mark {
            response.extensions_mut().insert(mark);
        }
    }

    pub(crate) fn of(response: &Response) -> Option<Self> {
        response.extensions().get().copied()
    }
}

/// In a browser, a response has no extensions, so a header carries the mark.
#[cfg(target_arch = "wasm32")]
impl Redirected {
    const HEADER: &str = "resilience-redirected";

    /// Replaces any header of that name from the server.
    fn set(response: &mut Response, mark: Option<Self>) {
        let headers = response.headers_mut();
        match mark {
            Some(mark) => headers.insert(Self::HEADER, u16::from(mark.to_another_origin).into()),
            None => headers.remove(Self::HEADER),
        };
    }

    pub(crate) fn of(response: &Response) -> Option<Self> {
        response.headers().get(Self::HEADER).map(|value| Self { to_another_origin: value == "1" })
    }
}
