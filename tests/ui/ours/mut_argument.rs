use resilience::resilient;

#[resilient]
async fn fetch(mut path: String) -> Result<(), String> {
    path.push('/');
    Err(path)
}

fn main() {
    let _ = fetch(String::new());
}
