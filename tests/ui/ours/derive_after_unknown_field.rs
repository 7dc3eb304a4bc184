#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(after = delay)]
    Throttled { wait: std::time::Duration },
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
