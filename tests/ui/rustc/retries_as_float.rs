use resilience::resilient;

const COUNT: f32 = 1.0;

#[resilient(retries = COUNT)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
