pub fn pages() {
    let _ = resilience::retry_stream!(on_break = reopen, state(seen = Vec::new()), async {
        seen.push(1);
        Ok(futures::stream::iter([Ok(seen.len()), Err(())]))
    });
}

fn main() {}
