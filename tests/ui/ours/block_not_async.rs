fn main() {
    let _ = resilience::retry!(retries = 5, { "1".parse::<u8>() });
}
