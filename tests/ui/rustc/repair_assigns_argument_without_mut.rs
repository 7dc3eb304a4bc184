use resilience::resilient;

#[resilient(before_retry = async |_| token = "new".into())]
async fn fetch(token: String) -> Result<(), String> {
    Err(token.to_uppercase())
}

fn main() {
    let _ = fetch(String::new());
}
