#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
