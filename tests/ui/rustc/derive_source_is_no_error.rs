#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(source)]
    Down(u16),
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
