//! Firmware for a Cortex-M4, without `std` or an allocator. It is linked, and never run.

#![no_std]
#![no_main]

pub mod calls;

use {cortex_m as _, panic_halt as _};

async fn pause() {
    embassy_time::Timer::after_millis(1).await;
}

#[cortex_m_rt::entry]
fn main() -> ! {
    #[cfg(any(feature = "readme", feature = "guards"))]
    resilience::seed_jitter(core::hint::black_box(7));
    loop {
        core::hint::black_box(embassy_futures::block_on(calls::read()).is_ok());
    }
}
