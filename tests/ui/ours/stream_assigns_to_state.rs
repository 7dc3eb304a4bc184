pub fn pages() {
    let _ = resilience::retry_stream!(on_break = reopen, state(page: u8 = 0), async {
        page += 1;
        Ok(futures::stream::iter([Ok(page), Err(())]))
    });
}

fn main() {}
