fn main() {
    let _ = resilience::retry_stream!(retries = 3, async { Ok(()) });
}
