#[resilience::resilient(state(first = list.first().copied()))]
async fn sum(list: Vec<u8>) -> Result<u8, ()> {
    let first: u8 = first;
    Ok(list.into_iter().sum::<u8>() + first)
}

fn main() {}
