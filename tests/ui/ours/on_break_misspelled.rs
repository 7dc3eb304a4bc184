fn main() {
    let _ = resilience::retry_stream!(retries = 3, on_break = retry, async { Ok(()) });
}
