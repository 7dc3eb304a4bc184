//! `&mut self` is passed on as the plain method passes it.

use resilience::resilient;
use std::borrow::BorrowMut;

#[derive(Debug)]
struct Cart {
    items: Vec<u32>,
    total: u32,
}

fn price(cart: &Cart, item: &u32) -> u32 {
    cart.total + item
}

fn add(cart: &mut Cart, amount: u32) {
    cart.total += amount;
}

/// Being generic, it moves the reference that it is given.
fn take(mut cart: impl BorrowMut<Cart>) -> String {
    cart.borrow_mut().total += 1;
    cart.borrow().total.to_string()
}

macro_rules! take {
    ($cart:ident) => {
        take($cart)
    };
}

/// Each body fails, and must give what a second call of the plain method gives.
macro_rules! like_two_calls {
    ($($name:ident(&mut $receiver:ident) $body:block)*) => {$(
        #[tokio::test(start_paused = true)]
        async fn $name() {
            trait Both {
                async fn plain(&mut self) -> anyhow::Result<()>;
                async fn annotated(&mut self) -> anyhow::Result<()>;
            }
            impl Both for Cart {
                async fn plain(&mut $receiver) -> anyhow::Result<()> $body
                #[resilient(retries = 1)]
                async fn annotated(&mut $receiver) -> anyhow::Result<()> $body
            }
            let [mut one, mut other] = [(); 2].map(|()| Cart { items: vec![1, 2], total: 10 });
            assert!(one.plain().await.is_err());
            let expected = one.plain().await.unwrap_err().to_string();
            let message = other.annotated().await.unwrap_err().to_string();
            assert_eq!((message, other.total), (expected, one.total));
        }
    )*};
}

like_two_calls! {
    shared_while_a_field_is_borrowed(&mut self) {
        let first = &self.items[0];
        let sum: u32 = self.items.iter().map(|item| price(self, item)).sum();
        anyhow::bail!("{} {sum}", price(self, first))
    }
    passed_beside_its_own_field(&mut self) {
        add(self, self.total);
        anyhow::bail!(take(self))
    }
    moved_inside_a_known_macro(&mut self) {
        let (text,) = tokio::join!(std::future::ready(take(self)));
        anyhow::bail!(text)
    }
    moved_by_the_users_macro(&mut self) {
        let text = take!(self);
        anyhow::bail!(text)
    }
    moved_by_a_closure(&mut self) {
        let once = || take(self);
        anyhow::bail!(once())
    }
    formatted_and_captured(&mut self) {
        let before = format!("{self:?} {:?}", self.items,);
        let once = move || {
            self.total += 1;
            anyhow::anyhow!("{before} {self:?}")
        };
        Err({ once }())
    }
    quoted_while_a_field_is_borrowed(&mut self) {
        let mut sum = self.items.iter().map(|item| price(self, item)).sum::<u32>();
        for item in &self.items {
            sum += price(self, item);
        }
        add(self, self.total);
        {
            let last = &self.items[1];
            sum += price(self, last);
        }
        anyhow::ensure!(self.total < 30);
        let text = take(self);
        anyhow::bail!("{sum} {text}")
    }
    moved_after_a_borrow_has_ended(&mut self) {
        let first = self.items.first().copied();
        let last = &self.items[1];
        assert!(self.total > 0);
        assert_eq!(format!("{last}"), "2", "in {self:?}");
        match first {
            Some(_) => {
                let text = take(self);
                anyhow::bail!(text)
            }
            None => anyhow::bail!("empty"),
        }
    }
    moved_on_a_way_out_before_it_is_quoted(&mut self) {
        for _ in 0..2 {
            if self.total > 10 {
                let text = take(self);
                anyhow::bail!(text);
            }
            add(self, self.total);
        }
        anyhow::ensure!(self.total == 0);
        Ok(())
    }
    shared_before_and_after_it_is_quoted(&mut self) {
        let before = || price(self, &1);
        assert!(self.total < before());
        let after = |item| price(self, item);
        let both = tokio::join!(async { after(&2) }, async { price(self, &3) });
        anyhow::bail!("{both:?}")
    }
}
