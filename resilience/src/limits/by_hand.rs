//! Takes a permit or tokens for code that is no resilient call. It goes through the same steps as an attempt.

use super::admission::Admission;
use super::guard::Limits;
use crate::call::failure::NotAdmitted;
use crate::call::settings::Settings;
use crate::call::steps::Call;
use crate::call::wait::wait_in_queue;
use crate::error::Error;
use std::time::Duration;

/// Nothing refuses it.
pub(super) async fn wait_for<const RATES: usize>(limits: Limits<'_, RATES>) -> Admission {
    const PATIENT: Settings<'_> = Settings { name: "acquire", ..Settings::DEFAULT };
    let call = Call::<(), ()>::start(&PATIENT);
    let mut attempt = call.new_attempt::<(), _>();
    loop {
        let admission = call.admit::<true, _, _>(&PATIENT, &mut attempt, limits);
        let Err(NotAdmitted::Wait(until)) = admission else { return attempt.ticket };
        wait_in_queue(&attempt, until).await;
    }
}

/// Is refused where an attempt would wait.
#[cold]
pub(super) fn ask_once<const RATES: usize>(limits: Limits<'_, RATES>) -> Result<Admission, Error> {
    const HURRIED: Settings<'_> = Settings {
        name: "try_acquire",
        queue_timeout: Duration::ZERO,
        can_be_refused: true,
        ..Settings::DEFAULT
    };
    let call = Call::<(), ()>::start(&HURRIED);
    let mut attempt = call.new_attempt::<(), _>();
    match call.admit::<true, _, _>(&HURRIED, &mut attempt, limits) {
        Ok(_) => Ok(attempt.ticket),
        Err(NotAdmitted::Refused(error, _)) => Err(error),
        // Only a store could say whether there is room.
        Err(NotAdmitted::Wait(_)) => Err(Error::Limited {
            name: HURRIED.name,
            attempts: 0,
            waited: Duration::ZERO,
            retry_in: None,
        }),
    }
}
