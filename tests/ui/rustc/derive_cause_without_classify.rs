#[derive(resilience::Classify)]
pub enum ShopError {
    Parse { source: std::num::ParseIntError },
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
