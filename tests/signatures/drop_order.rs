use resilience::resilient;
use resilience_tests::{Outcome, Service, Witness};

/// What a function with these attributes clones and drops, and in what order.
macro_rules! drops {
    ($(#[$attribute:meta])*) => {{
        struct Holder(Witness);
        impl Holder {
            $(#[$attribute])*
            async fn call(self, service: &Service, _: Witness, _unused: Witness, (borrowed, _): (Witness, Witness), last: Witness) -> Outcome<usize> {
                let _local = service.witness("local");
                service.log([&self.0, &borrowed, &last].len());
                Ok(size_of_val(&service.witness("temporary")))
            }
        }
        let service = Service::default();
        let new = |name| service.witness(name);
        let call = || Holder(new("self")).call(&service, new("wild"), new("unused"), (new("borrowed"), new("rest")), new("last"));
        drop(call());
        assert!(call().await.is_ok());
        service.logged()
    }};
}

#[tokio::test(start_paused = true)]
async fn values_drop_as_in_the_plain_function() {
    let plain = drops!();
    assert_eq!(drops!(#[resilient]), plain);
    assert_eq!(drops!(#[resilient(retries = 0)]), plain);
    assert_eq!(
        drops!(#[resilient(retries = 1, timeout = 1s, deadline = 2s, before_retry = async |_| {})]),
        plain
    );
}

#[tokio::test(start_paused = true)]
async fn an_argument_that_the_body_might_have_consumed_lives_to_the_end() {
    #[resilient]
    async fn call(service: &Service, first: Witness, second: Witness) -> Outcome {
        let _local = service.witness("local");
        if service.requests() > 0 {
            drop((first, second));
        }
        Ok(())
    }
    let service = Service::default();
    assert!(call(&service, service.witness("first"), service.witness("second")).await.is_ok());
    let drops = ["drop local", "drop second", "drop first", "drop second", "drop first"];
    assert_eq!(service.logged()[2..], drops);
}
