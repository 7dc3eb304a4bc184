//! The same bodies, plain and annotated, give the same result and release the same things in the
//! same order: on success, after an early exit, in a panic, and when the caller drops the call.

use futures::FutureExt;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, millis};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// Logs its release. It is not `Clone`.
struct Lock(Service, &'static str);

/// A `Clone` handle, released with its last clone.
type Handle = Arc<Lock>;

impl Lock {
    fn touch(&self) -> usize {
        self.1.len()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.log(self.1);
    }
}

#[derive(Clone, Copy, Debug)]
enum Exit {
    End,
    Error,
    Panic,
    Hang,
}

impl Exit {
    async fn take(self) -> Outcome {
        match self {
            Self::End => Ok(()),
            Self::Error => Err(Fault::Rejected),
            Self::Panic => std::panic::resume_unwind(Box::new(())),
            Self::Hang => std::future::pending().await,
        }
    }
}

/// `None` if the call panicked or hung.
async fn finish(call: impl Future<Output = Outcome<usize>>) -> Option<Outcome<usize>> {
    tokio::time::timeout(millis(5000), AssertUnwindSafe(call).catch_unwind()).await.ok()?.ok()
}

/// Builds a function plain and under each list of options, and compares them at every exit.
macro_rules! same_as_plain {
    ($([$($option:tt)*])+ ($exit:ident, $($pattern:tt: $type:ty),*) $body:block) => {
        same_as_plain!(@each $([$($option)*])+; { ($exit, $($pattern: $type),*) $body })
    };
    (@each $([$($option:tt)*])+; $function:tt) => {
        for exit in [Exit::End, Exit::Error, Exit::Panic, Exit::Hang] {
            let plain = same_as_plain!(@run exit, $function);
            $(
                let annotated = same_as_plain!(@run exit, #[resilient($($option)*)] $function);
                assert_eq!(annotated, plain, "{exit:?} under `{}`", stringify!($($option)*));
            )+
        }
    };
    (@run $value:ident, $(#[$attribute:meta])? { ($exit:ident, $($pattern:tt: $type:ty),*) $body:block }) => {{
        $(#[$attribute])?
        async fn call($exit: Exit, $($pattern: $type),*) -> Outcome<usize> $body
        let service = Service::default();
        let call = call($value, $(Lock(service.clone(), stringify!($pattern)).into()),*);
        (finish(call).await, service.logged())
    }};
}

#[tokio::test(start_paused = true)]
async fn values_that_the_body_may_consume() {
    same_as_plain!(
        [retries = 0] [retries = 0, timeout = 1min] [retries = 0, single_layer]
        (exit, first: Lock, second: Lock, borrowed: Lock, _guard: Lock, _: Lock, last: Lock) {
            exit.take().await?;
            let length = borrowed.touch();
            drop((second, last, first));
            Ok(length)
        }
    );
}

#[tokio::test(start_paused = true)]
async fn values_that_are_borrowed_and_handles_that_are_cloned() {
    same_as_plain!(
        [retries = 0] [retries = 2] [retries = 1, deadline = 1min, before_retry = async |_| {}]
        (exit, lock: Lock, handle: Handle, borrowed: Lock, _guard: Lock, other: Handle, _: Lock) {
            let length = other.touch() + lock.touch() + Lock::touch(&borrowed) + handle.touch();
            exit.take().await?;
            Ok(length)
        }
    );
}

#[tokio::test(start_paused = true)]
async fn a_handle_that_is_consumed_last_is_released_after_a_later_lock() {
    same_as_plain!(
        [retries = 2] [retries = 1, timeout = 1min]
        (exit, handle: Handle, lock: Lock) {
            exit.take().await?;
            if lock.touch() == 0 {
                drop(handle);
            }
            Ok(0)
        }
    );
}

#[tokio::test(start_paused = true)]
async fn a_body_with_one_exit() {
    same_as_plain!(
        [retries = 0] [retries = 2]
        (exit, handle: Handle, lock: Lock, _: Lock) {
            exit.take().await.map(|()| lock.touch() + handle.touch())
        }
    );
}

#[test]
fn a_blocking_method() {
    macro_rules! releases {
        ($(#[$attribute:meta])?) => {{
            struct Session(Lock);
            impl Session {
                $(#[$attribute])?
                fn call(self, lock: Lock, transaction: Lock, borrowed: Lock) -> Outcome {
                    Err::<(), _>(Fault::Down(borrowed.touch() as u32))?;
                    drop((self.0, lock, transaction));
                    Ok(())
                }
            }
            let service = Service::default();
            let new = |name| Lock(service.clone(), name);
            let result = Session(new("self")).call(new("lock"), new("transaction"), new("borrowed"));
            (result, service.logged())
        }};
    }
    assert_eq!(releases!(#[resilient(blocking, retries = 0)]), releases!());
}
