//! The wait for a limit.

use super::wait::{Wait, heed_deadline};
use crate::guard::queue::{Recheck, Signal};
use crate::platform::sync::Arc;
use crate::platform::timer::Timer;
use pin_project_lite::pin_project;
use std::pin::Pin;
use std::task::{Context, Poll};

#[cold]
pub fn wait_in_line(Recheck { signal, at }: Recheck) -> InLine {
    InLine { signal: Some(signal), wait: Wait { timer: Timer::at(at) } }
}

pin_project! {
    /// A wait that a signal ends early.
    pub struct InLine {
        signal: Option<Arc<Signal>>,
        #[pin]
        wait: Wait,
    }
}

impl Future for InLine {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        if this.signal.take_if(|signal| signal.poll(context).is_ready()).is_some() {
            this.wait.set(heed_deadline());
        }
        this.wait.poll(context)
    }
}
