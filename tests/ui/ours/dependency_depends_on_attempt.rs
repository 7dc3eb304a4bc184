use resilience::resilient;

#[resilient(attempt = n, dependency = replicas[n as usize % 2])]
async fn fetch(replicas: &[resilience::Dependency]) -> Result<(), String> {
    Err(format!("{} replicas are down", replicas.len()))
}

fn main() {
    let _ = fetch(&[]);
}
