use futures::stream;
use resilience::retry_stream;

fn main() {
    let _ = retry_stream!(on_break = reopen, retries = 2, async { Ok::<_, String>(stream::iter([1, 2])) });
}
