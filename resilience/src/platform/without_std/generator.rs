//! One generator for the whole chip, which the user seeds.

use super::sync::{Mutex, locked};
use rand::{SeedableRng, rngs::SmallRng};

static GENERATOR: Mutex<Option<SmallRng>> = Mutex::new(None);

pub(crate) fn with<T>(draw: impl FnOnce(&mut SmallRng) -> T) -> T {
    let unseeded = || SmallRng::seed_from_u64(embassy_time::Instant::now().as_ticks());
    locked(&GENERATOR, |generator| draw(generator.get_or_insert_with(unseeded)))
}

pub(crate) fn seed(seed: u64) {
    locked(&GENERATOR, |generator| *generator = Some(SmallRng::seed_from_u64(seed)));
}
