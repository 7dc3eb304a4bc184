use resilience::resilient;

#[resilient(keep(path), fresh(path))]
async fn fetch(mut path: String) -> Result<(), String> {
    path.push('/');
    Ok(())
}

fn main() {
    let _ = fetch(String::new());
}
