use resilience::resilient;

#[resilient(fresh(buffer))]
async fn fetch(buffer: &mut Vec<u8>) -> Result<(), String> {
    buffer.clear();
    Ok(())
}

fn main() {
    let _ = fetch(&mut Vec::new());
}
