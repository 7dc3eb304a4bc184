#[derive(resilience::Classify)]
#[classify(after = wait)]
pub enum ShopError {
    Throttled { wait: std::time::Duration },
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
