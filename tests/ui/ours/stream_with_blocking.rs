fn main() {
    let _items = resilience::retry_stream!(blocking, { open() });
}
