use resilience::resilient;

#[resilient(retry_on = async |_| Ok::<bool, String>(true)?)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
