use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};

pin_project! {
    /// The body of a response from [`Shed`](crate::Shed): the handler's, or an empty one for a refusal.
    #[derive(Clone, Debug)]
    pub struct ShedBody<B> {
        #[pin]
        pub(crate) body: Option<B>,
    }
}

impl<B> ShedBody<B> {
    /// The handler's body, or `None` if the request was refused.
    pub fn into_inner(self) -> Option<B> {
        self.body
    }
}

impl<B> Default for ShedBody<B> {
    fn default() -> Self {
        Self { body: None }
    }
}

impl<B: Body> Body for ShedBody<B> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
        self.project().body.as_pin_mut().map_or(Poll::Ready(None), |body| body.poll_frame(task))
    }

    fn is_end_stream(&self) -> bool {
        self.body.as_ref().is_none_or(B::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or(SizeHint::with_exact(0), B::size_hint)
    }
}
