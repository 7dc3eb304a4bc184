use futures::stream;
use resilience::retry_stream;

struct Cursor(u8);

fn main() {
    let _ = retry_stream!(on_break = reopen, state(seen = 0, cursor = Cursor(0)), async {
        Ok::<_, String>(stream::iter([Ok(cursor.0 + seen)]))
    });
}
