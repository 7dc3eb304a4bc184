//! Finds `google.rpc.RetryInfo` in the details of a gRPC status.
//!
//! It reads the few fields itself. A protobuf library would add a code generator to the build of everyone
//! who judges HTTP responses, since those can be gRPC's too.

use std::time::Duration;

const TYPE_URL_END: &[u8] = b"/google.rpc.RetryInfo";

// The fields' numbers.
const STATUS_DETAILS: u64 = 3;
const ANY_TYPE_URL: u64 = 1;
const ANY_VALUE: u64 = 2;
const RETRY_INFO_DELAY: u64 = 1;
const DURATION_SECONDS: u64 = 1;
const DURATION_NANOS: u64 = 2;

/// `status` is an encoded `google.rpc.Status`. A delay that is malformed or negative is ignored.
pub(super) fn delay(status: &[u8]) -> Option<Duration> {
    let delay_in = |detail: Message<'_>| {
        detail.bytes(ANY_TYPE_URL).last().filter(|url| url.ends_with(TYPE_URL_END))?;
        let delay = detail.message(ANY_VALUE)?.message(RETRY_INFO_DELAY)?;
        // Both numbers are signed.
        let seconds = i64::try_from(delay.number(DURATION_SECONDS)).ok()?;
        let nanos = i32::try_from(delay.number(DURATION_NANOS)).ok()?;
        Some(Duration::new(seconds.unsigned_abs(), nanos.unsigned_abs()))
    };
    let status = Message::read(status)?;
    status.bytes(STATUS_DETAILS).filter_map(Message::read).filter_map(delay_in).max()
}

/// The fields of a protobuf message that are numbers, and those that are bytes or further messages.
#[derive(Default)]
struct Message<'a> {
    numbers: Vec<(u64, u64)>,
    bytes: Vec<(u64, &'a [u8])>,
}

impl<'a> Message<'a> {
    fn read(mut rest: &'a [u8]) -> Option<Self> {
        let mut message = Self::default();
        while !rest.is_empty() {
            let key = varint(&mut rest)?;
            let (field, wire_type) = (key >> 3, key & 7);
            let length = match wire_type {
                0 => {
                    message.numbers.push((field, varint(&mut rest)?));
                    continue;
                }
                1 => 8,
                2 => varint(&mut rest)?.try_into().ok()?,
                5 => 4,
                _ => return None,
            };
            let (value, after) = rest.split_at_checked(length)?;
            message.bytes.push((field, value));
            rest = after;
        }
        Some(message)
    }

    /// A sender leaves out a number that is 0.
    fn number(&self, wanted: u64) -> u64 {
        self.numbers.iter().rfind(|(field, _)| *field == wanted).map_or(0, |(_, number)| *number)
    }

    fn bytes(&self, wanted: u64) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.iter().filter(move |(field, _)| *field == wanted).map(|(_, value)| *value)
    }

    fn message(&self, wanted: u64) -> Option<Self> {
        Self::read(self.bytes(wanted).last()?)
    }
}

/// Seven bits to a byte, the lowest first. A byte's top bit says that another follows.
fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let (byte, after) = rest.split_first()?;
        *rest = after;
        number |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}
