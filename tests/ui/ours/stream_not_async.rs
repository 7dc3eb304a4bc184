fn main() {
    let _items = resilience::retry_stream!(on_break = reopen, retries = 1, { open() });
}
