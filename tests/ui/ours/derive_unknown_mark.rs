#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(retyr)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
