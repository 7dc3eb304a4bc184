use crate::platform::generator;
use std::fmt;

/// A random key that lets a server recognise a repeated request. It displays as a version 4 UUID.
/// Needs the `std` feature.
///
/// The option `idempotency_key = key` makes one for each call and gives it to every attempt.
/// A retry further out makes a new one, so create it at the outermost layer and pass it down.
///
/// ```
/// #[resilience::resilient(retries = 1, idempotency_key = key)]
/// async fn pay(sent: &mut Vec<String>) -> Result<(), &'static str> {
///     sent.push(key.to_string());
///     Err("no reply")
/// }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)] async fn main() {
/// let mut sent = Vec::new();
/// assert!(pay(&mut sent).await.is_err());
/// assert_eq!(sent[0], sent[1]);
/// # }
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IdempotencyKey([u8; 16]);

impl IdempotencyKey {
    /// Makes a new key, for a caller that passes one down without retrying itself.
    ///
    /// # Panics
    ///
    /// If the operating system cannot supply random bytes.
    #[must_use]
    pub fn random() -> Self {
        let mut bytes = generator::unguessable();
        // The version and variant bits of RFC 9562.
        bytes[6] = bytes[6] & 0x0f | 0x40;
        bytes[8] = bytes[8] & 0x3f | 0x80;
        Self(bytes)
    }
}

impl fmt::Display for IdempotencyKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, byte) in self.0.iter().enumerate() {
            let dash = if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" };
            write!(formatter, "{dash}{byte:02x}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for IdempotencyKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
