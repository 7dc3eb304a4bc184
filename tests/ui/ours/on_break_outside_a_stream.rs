fn main() {
    let _ = resilience::retry!(retries = 3, on_break = give_up, async { Ok::<_, ()>(()) });
}
