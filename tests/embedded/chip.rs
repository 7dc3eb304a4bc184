//! embassy's executor on the host, with a clock that moves a millisecond whenever all tasks have had a turn.

use embassy_executor::{Executor, raw::TaskStorage};
use embassy_futures::yield_now;
use embassy_time::{Duration, MockDriver};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

/// A chip has one clock and one context, so tests take turns.
static CHIP: Mutex<()> = Mutex::new(());

pub fn run(test: impl Future<Output = ()> + 'static) {
    let _turn = CHIP.lock().unwrap_or_else(PoisonError::into_inner);
    MockDriver::get().reset();
    let is_done = Rc::new(Cell::new(false));
    let done = Rc::clone(&is_done);
    let test = async move {
        test.await;
        done.set(true);
    };
    let clock = async {
        loop {
            // A timer yields once before it looks at the clock, and so may a call.
            for _ in 0..8 {
                yield_now().await;
            }
            MockDriver::get().advance(Duration::from_millis(1));
        }
    };
    let executor = Box::leak(Box::new(Executor::new()));
    executor.run_until(
        |spawner| {
            let both = embassy_futures::select::select(test, clock);
            spawner.spawn(
                Box::leak(Box::new(TaskStorage::new())).spawn(|| async { _ = both.await }).unwrap(),
            );
        },
        || is_done.get(),
    );
}
