use resilience::resilient;

#[resilient]
async fn fetch(list: &mut Vec<u8>) -> Result<&mut u8, ()> {
    list.first_mut().ok_or(())
}

fn main() {
    let _ = fetch(&mut Vec::new());
}
