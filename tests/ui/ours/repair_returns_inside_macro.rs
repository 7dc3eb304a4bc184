use resilience::resilient;

#[resilient(before_retry = async |_| tokio::select! { () = async {} => return })]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
