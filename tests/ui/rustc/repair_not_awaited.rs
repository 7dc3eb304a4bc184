use resilience::resilient;

async fn reconnect() {}

#[resilient(before_retry = async |_| reconnect())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
