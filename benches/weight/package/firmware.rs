// Firmware for a Cortex-M4, which the benchmark completes with its functions. It is linked, and never run.

#![no_std]
#![no_main]
#![allow(dead_code)]

use {cortex_m as _, panic_halt as _};

type Call = fn() -> Result<usize, Failure>;

macro_rules! call {
    ($function:ident) => {
        || embassy_futures::block_on($function(black_box("path"), black_box(1)))
    };
}

fn sleep(time: core::time::Duration) -> embassy_time::Timer {
    embassy_time::Timer::after_millis(time.as_millis() as u64)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        for call in all() {
            black_box(call().is_ok());
        }
    }
}
