fn main() {
    let _ = resilience::retry_stream!(retries = 3, async { Ok(()) });
    let _ = resilience::retry_stream!(retries = 3, on_break = retry, async { Ok(()) });
    let _ = resilience::retry!(retries = 3, on_break = give_up, async { Ok::<_, ()>(()) });
}
