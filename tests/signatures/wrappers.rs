//! Under an attribute that has wrapped the body in an `async move` block of its own.

use crate::Unique;
use async_trait::async_trait;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, Witness, sendable};
use resilience_wrapping_attribute::wrapped;
use std::cell::Cell;

#[tokio::test(start_paused = true)]
async fn kept_borrowed_and_state_values_carry_on() {
    #[wrapped]
    #[tracing::instrument(skip_all)]
    #[resilient(retries = 2, keep(count), fresh(text), state(seen = 0))]
    async fn call(mut count: u32, mut text: String, borrowed: Unique, cell: Cell<u32>) -> Outcome {
        (count, seen) = (count + 100, seen + 10);
        text.push('!');
        tokio::task::yield_now().await;
        Err(Fault::Down(count + seen + text.len() as u32 + borrowed.get() + cell.get()))
    }
    assert_eq!(sendable(call(0, "t".into(), Unique(1), 1.into())).await, Err(Fault::Down(334)));
}

#[tokio::test(start_paused = true)]
async fn so_they_do_under_async_trait() {
    #[async_trait]
    trait Count {
        async fn call(&mut self, mut count: u32) -> Outcome;
    }
    #[async_trait]
    impl Count for Unique {
        #[wrapped]
        #[resilient(retries = 2, keep(count))]
        async fn call(&mut self, mut count: u32) -> Outcome {
            (count, self.0) = (count + 10, self.0 + 1);
            Err(Fault::Down(count + self.0))
        }
    }
    assert_eq!(Unique(0).call(0).await, Err(Fault::Down(33)));
}

#[tokio::test(start_paused = true)]
async fn the_users_own_move_still_copies() {
    #[wrapped]
    #[resilient(retries = 2, keep(count))]
    async fn call(mut count: u32) -> Outcome {
        count += 1;
        let copy = async move {
            count += 10;
            count
        };
        Err(Fault::Down(copy.await))
    }
    assert_eq!(call(0).await, Err(Fault::Down(13)));
}

#[tokio::test(start_paused = true)]
async fn the_last_parameter_still_drops_first() {
    #[wrapped]
    #[resilient(retries = 0)]
    async fn call(first: Witness, second: Witness, third: Witness) -> Outcome {
        if size_of_val(&second) + size_of_val(&third) == 0 {
            drop(first);
        }
        Ok(())
    }
    let service = Service::default();
    assert_eq!(
        call(service.witness("1"), service.witness("2"), service.witness("3")).await,
        Ok(())
    );
    assert_eq!(service.logged(), ["drop 3", "drop 2", "drop 1"]);
}
