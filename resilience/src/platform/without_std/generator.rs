//! One generator for the whole chip, which the user seeds.

use super::sync::{Mutex, locked};
use fastrand::Rng;

static GENERATOR: Mutex<Option<Rng>> = Mutex::new(None);

pub(crate) fn with<T>(draw: impl FnOnce(&mut Rng) -> T) -> T {
    let unseeded = || Rng::with_seed(embassy_time::Instant::now().as_ticks());
    locked(&GENERATOR, |generator| draw(generator.get_or_insert_with(unseeded)))
}

pub(crate) fn seed(seed: u64) {
    locked(&GENERATOR, |generator| *generator = Some(Rng::with_seed(seed)));
}
