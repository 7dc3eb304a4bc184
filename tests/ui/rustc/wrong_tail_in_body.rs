use resilience::resilient;

#[resilient]
async fn fetch() -> Result<(), String> {
    5
}

fn main() {
    let _ = fetch();
}
