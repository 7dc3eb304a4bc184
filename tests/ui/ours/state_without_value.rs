use resilience::resilient;

#[resilient(state(offset: u64))]
async fn fetch() -> Result<(), String> {
    offset += 1_u64;
    Err(format!("{offset}"))
}

fn main() {
    let _ = fetch();
}
