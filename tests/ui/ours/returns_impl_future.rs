use resilience::resilient;

#[resilient]
fn fetch() -> impl Future<Output = Result<(), String>> {
    async { Ok(()) }
}

fn main() {
    let _ = fetch();
}
