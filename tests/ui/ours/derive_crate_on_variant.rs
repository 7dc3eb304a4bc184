#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(crate = resilience)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
