fn main() {
    let _items = resilience::retry_stream!(retries = 1, fallback = |error, _| Err(error), async { open().await });
}
