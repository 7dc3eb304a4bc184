//! The future is `Send` wherever the plain function's is.

use resilience::{CircuitBreaker, resilient};
use resilience_tests::{Fault, Outcome, millis, sendable};
use std::cell::Cell;
use std::rc::Rc;
use tokio::task::yield_now;

#[tokio::test(start_paused = true)]
async fn results_need_not_be_send() {
    static BREAKER: CircuitBreaker = CircuitBreaker::new(9, millis(1));
    #[resilient(
        retries = 1,
        jitter,
        timeout = 1s,
        deadline = 9s,
        breaker = BREAKER,
        budget = 10%,
        on_retry = |_, _| {},
        fallback = |error, _| Err(error),
    )]
    async fn call() -> Result<Rc<u8>, Box<dyn std::error::Error>> {
        yield_now().await;
        Err("down".into())
    }
    assert!(sendable(call()).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn arguments_need_not_be_sync() {
    struct Client(Cell<u32>);
    impl Client {
        #[resilient(retries = 1, state(own = Cell::new(0)))]
        async fn unique(
            &mut self,
            owned: Cell<u32>,
            behind: &mut Cell<u32>,
            function: Box<dyn Fn() -> u32 + Send>,
        ) -> Outcome {
            yield_now().await;
            Err(Fault::Down(self.0.get() + owned.get() + behind.get() + own.get() + function()))
        }

        #[resilient(retries = 1)]
        async fn in_a_block(
            self,
            function: Box<dyn Fn() -> u32 + Send>,
            list: Vec<Cell<u32>>,
        ) -> Outcome {
            yield_now().await;
            Err(Fault::Down(self.0.get() + function() + list[0].get()))?
        }

        #[resilient(retries = 1)]
        async fn owned(self, borrowed: Cell<u32>) -> Outcome {
            yield_now().await;
            Err(Fault::Down(self.0.get() + Cell::get(&borrowed)))
        }
    }
    let mut client = Client(1.into());
    let sum = sendable(client.unique(1.into(), &mut 1.into(), Box::new(|| 1))).await;
    assert_eq!(sum, Err(Fault::Down(4)));
    let sum = sendable(Client(1.into()).in_a_block(Box::new(|| 1), vec![1.into()])).await;
    assert_eq!(sum, Err(Fault::Down(3)));
    assert_eq!(sendable(client.owned(1.into())).await, Err(Fault::Down(2)));
}
