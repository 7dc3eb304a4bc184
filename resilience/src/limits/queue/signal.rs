//! How a limit tells a waiter to look again.

use crate::platform::sync::{Mutex, lock};
use std::task::{Context, Poll, Waker};

/// Remembers that it was raised, so a waiter cannot miss it between its last look and its sleep.
pub(crate) struct Signal(Mutex<Flag>);

#[derive(Default)]
struct Flag {
    is_raised: bool,
    waker: Option<Waker>,
}

impl Signal {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Flag::default()))
    }

    pub(crate) fn raise(&self) {
        let raised = Flag { is_raised: true, waker: None };
        let before = std::mem::replace(&mut *lock(&self.0), raised);
        if let Some(waker) = before.waker {
            waker.wake();
        }
    }

    /// Ready once for any number of raises.
    pub(crate) fn poll(&self, context: &Context<'_>) -> Poll<()> {
        let waiting = Flag { is_raised: false, waker: Some(context.waker().clone()) };
        let before = std::mem::replace(&mut *lock(&self.0), waiting);
        if before.is_raised { Poll::Ready(()) } else { Poll::Pending }
    }
}
