fn main() {
    let _items = resilience::retry_stream!(retries = 1, { open() });
}
