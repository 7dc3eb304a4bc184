use crate::Unique;
use resilience::resilient;
use resilience_tests::{Fault, Outcome};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

/// Each method adds one to the count and fails with the sum. It is tried twice.
#[derive(Clone, Default)]
struct Counter(u32);

fn bump(mut counter: impl std::borrow::BorrowMut<Counter>) -> Outcome {
    counter.borrow_mut().0 += 1;
    Err(Fault::Down(counter.borrow().0))
}

impl Counter {
    #[resilient(retries = 1)]
    async fn shared(&self) -> Outcome {
        bump(Self::clone(self))
    }

    #[resilient(retries = 1)]
    async fn unique(&mut self) -> Outcome {
        struct Nested;
        impl Nested {
            fn own_self(&self) -> &Self {
                self
            }
        }
        Nested.own_self();
        self::bump(self)
    }

    #[resilient(retries = 1)]
    #[expect(clippy::needless_arbitrary_self_type)]
    async fn spelled_out(self: &mut Self) -> Outcome {
        bump(self)
    }

    #[resilient(retries = 1)]
    async fn pinned(self: Pin<&mut Self>) -> Outcome {
        bump(self.get_mut())
    }

    #[resilient(retries = 1)]
    async fn owned(self) -> Outcome {
        bump(self)
    }

    #[resilient(retries = 1, fresh(self))]
    async fn fresh(mut self) -> Outcome {
        bump(&mut self)
    }

    #[resilient(retries = 1, keep(self))]
    async fn kept(mut self) -> Outcome {
        bump(&mut self)
    }

    #[resilient(retries = 1)]
    async fn boxed(self: Box<Self>) -> Outcome {
        bump(self)
    }

    #[resilient(retries = 1)]
    async fn pinned_box(self: Pin<Box<Self>>) -> Outcome {
        bump(Pin::into_inner(self))
    }

    #[resilient(retries = 1)]
    async fn counted(self: Rc<Self>) -> Outcome {
        bump(Rc::unwrap_or_clone(self))
    }

    #[resilient(retries = 1)]
    async fn atomic(self: &Arc<Self>) -> Outcome {
        bump(Self::clone(self))
    }
}

#[tokio::test(start_paused = true)]
async fn changes_behind_a_reference_stay() {
    let carried_on = Err(Fault::Down(2));
    assert_eq!(Counter(0).unique().await, carried_on);
    assert_eq!(Counter(0).spelled_out().await, carried_on);
    assert_eq!(Pin::new(&mut Counter(0)).pinned().await, carried_on);
    assert_eq!(Counter(0).kept().await, carried_on);
}

#[tokio::test(start_paused = true)]
async fn a_receiver_by_value_starts_over() {
    let started_over = Err(Fault::Down(1));
    assert_eq!(Counter(0).shared().await, started_over);
    assert_eq!(Counter(0).owned().await, started_over);
    assert_eq!(Counter(0).fresh().await, started_over);
    assert_eq!(Box::new(Counter(0)).boxed().await, started_over);
    assert_eq!(Box::pin(Counter(0)).pinned_box().await, started_over);
    assert_eq!(Rc::new(Counter(0)).counted().await, started_over);
    assert_eq!(Arc::new(Counter(0)).atomic().await, started_over);
}

impl Unique {
    #[resilient(retries = 1)]
    async fn borrowed(self) -> Result<(), String> {
        Err(format!("{self:?} {}", self.get()))
    }

    #[resilient(retries = 1)]
    async fn shown(&mut self) -> Result<(), String> {
        self.0 += 1;
        assert!(matches!(self, Self(1..)));
        Err(format!("{self:?}"))
    }
}

#[tokio::test(start_paused = true)]
async fn a_receiver_that_is_not_clone_is_borrowed_and_can_be_formatted() {
    assert_eq!(Unique(1).borrowed().await.unwrap_err(), "Unique(1) 1");
    assert_eq!(Unique(1).shown().await.unwrap_err(), "Unique(3)");
}

impl Unique {
    #[resilient(retries = 1)]
    async fn passed_on(&mut self) -> anyhow::Result<()> {
        anyhow::ensure!(self.0 < 1, "{self:?} at {}", stringify!(self.0));
        let moved = self;
        moved.0 += 1;
        anyhow::bail!("again")
    }

    #[resilient(retries = 1)]
    async fn captured(&mut self) -> Outcome {
        tokio::select! { sum = async move { self.0 += 1; self.0 } => Err(Fault::Down(sum)) }
    }

    #[resilient(retries = 1)]
    async fn captured_and_shown(&mut self) -> Result<(), String> {
        let count = async move {
            self.0 += 1;
            format!("{:?}", self)
        };
        Err(count.await)
    }
}

#[tokio::test(start_paused = true)]
async fn a_unique_receiver_keeps_its_name_and_may_be_captured() {
    assert_eq!(Unique(0).passed_on().await.unwrap_err().to_string(), "Unique(1) at self.0");
    assert_eq!(Unique(0).captured().await, Err(Fault::Down(2)));
    assert_eq!(Unique(0).captured_and_shown().await.unwrap_err(), "Unique(2)");
}
