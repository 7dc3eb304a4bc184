use resilience::resilient;

#[resilient(blocking)]
fn fetch() -> std::pin::Pin<Box<dyn Future<Output = Result<(), String>>>> {
    Box::pin(async { Ok(()) })
}

fn main() {
    let _ = fetch();
}
