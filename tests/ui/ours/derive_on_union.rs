#[derive(resilience::Classify)]
pub union ShopError {
    code: u16,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
