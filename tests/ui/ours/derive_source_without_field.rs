#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(source)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
