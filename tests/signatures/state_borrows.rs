//! A method's name does not say whether a `state` value borrows the argument that it is made from.

use crate::Unique;
use resilience::{CircuitBreaker, resilient};
use resilience_tests::{Fault, Outcome, millis};
use std::cell::Cell;
use std::fmt::Display;
use std::io::BufRead;
use std::pin::Pin;

#[derive(Clone)]
struct Job {
    name: String,
    parts: Vec<u32>,
}

struct Ticket(u32);

impl Job {
    fn new() -> Self {
        Self { name: "job".into(), parts: vec![1, 2, 3] }
    }

    fn iterations(&self) -> u32 {
        5
    }

    fn as_ticket(&self) -> Ticket {
        Ticket(7)
    }

    fn as_name(&self) -> &str {
        &self.name
    }

    fn iter(&self) -> std::slice::Iter<'_, u32> {
        self.parts.iter()
    }

    /// Its answer would grow if an attempt saw the last one's change.
    fn send(mut self, n: u32) -> Outcome {
        self.parts.push(n);
        Err(Fault::Down(self.parts.iter().sum()))
    }
}

#[tokio::test(start_paused = true)]
async fn the_body_may_consume_what_state_only_seems_to_borrow() {
    macro_rules! sent {
        ($job:ident, $n:ident $(: $type:ty)? = $initial:expr, $value:expr) => {{
            #[resilient(retries = 2, state($n $(: $type)? = $initial))]
            async fn call($job: Job) -> Outcome {
                $job.send($value)
            }
            call(Job::new()).await
        }};
    }
    let results = [
        sent!(job, n = job.iterations(), n),
        sent!(job, n: u32 = job.iterations(), n),
        sent!(job, ticket = job.as_ticket(), ticket.0),
        sent!(job, n = job.parts.last().copied().unwrap_or(0), n),
        sent!(job, n = job.iter().map(|part| part * 2).max().unwrap(), n),
        sent!(job, n = &[0, 1, 2, 3, 4, 9][job.iterations() as usize], *n),
        sent!(
            job,
            rest = (0..9).chain([9]).skip(job.iterations() as usize),
            rest.clone().count() as u32
        ),
    ];
    assert_eq!(results, [11, 11, 13, 9, 12, 15, 11].map(|sum| Err(Fault::Down(sum))));
}

#[tokio::test(start_paused = true)]
async fn the_body_may_consume_what_state_does_borrow_through_a_method() {
    #[resilient(retries = 2, state(parts = job.iter()))]
    async fn call(job: Job) -> Outcome {
        job.send(*parts.next().unwrap())
    }
    assert_eq!(call(Job::new()).await, Err(Fault::Down(9)));
}

#[tokio::test(start_paused = true)]
async fn collections_fields_and_generic_arguments_may_be_consumed_too() {
    #[resilient(
        retries = 1,
        state(first = list.first().copied(), n = job.iterations(), size = other.as_ref().len()),
    )]
    async fn call(list: Vec<u32>, job: Job, other: impl AsRef<str> + Clone) -> Result<(), String> {
        let sum = list.into_iter().sum::<u32>() + first.unwrap() + n;
        Err(job.name + other.as_ref() + &format!(" {sum} {size}"))
    }
    #[resilient(retries = 1, state(n = items.as_slice().len()))]
    async fn generic<T: Clone>(items: Vec<T>) -> Result<(), (Option<T>, usize)> {
        Err((items.into_iter().next(), n))
    }
    assert_eq!(call(vec![1, 2], Job::new(), "!").await.unwrap_err(), "job! 9 1");
    assert_eq!(generic(vec!['a']).await, Err((Some('a'), 1)));
}

#[tokio::test(start_paused = true)]
async fn self_may_be_consumed_under_any_options() {
    static BREAKER: CircuitBreaker = CircuitBreaker::new(100, millis(1000));
    #[async_trait::async_trait]
    trait Run {
        async fn boxed(self) -> Outcome;
    }
    #[derive(Clone)]
    struct Worker(Job);
    #[async_trait::async_trait]
    impl Run for Worker {
        #[resilient(retries = 1, state(n = self.0.iterations()))]
        async fn boxed(self) -> Outcome {
            self.0.send(n)
        }
    }
    impl Worker {
        #[resilient(retries = 1, state(n = self.0.iterations()), timeout = 1s)]
        async fn timed(self) -> Outcome {
            self.0.send(n)
        }

        #[resilient(retries = 1, state(n = self.0.iterations()), breaker = BREAKER)]
        async fn guarded(self) -> Outcome {
            self.0.send(n)
        }

        #[resilient(blocking, retries = 1, backoff = none, state(n = self.0.iterations()))]
        fn blocking(self) -> Outcome {
            self.0.send(n)
        }

        #[tracing::instrument(skip_all)]
        #[resilient(retries = 1, state(n = self.0.iterations()))]
        async fn traced(self) -> Outcome {
            self.0.send(n)
        }
    }
    let new = || Worker(Job::new());
    let results = [
        new().boxed().await,
        tokio::spawn(new().timed()).await.unwrap(),
        new().guarded().await,
        new().blocking(),
        new().traced().await,
    ];
    assert_eq!(results.to_vec(), vec![Err(Fault::Down(11)); 5]);
}

#[tokio::test(start_paused = true)]
async fn the_body_and_the_hooks_may_change_the_state() {
    #[resilient(
        retries = 2,
        state(n = job.iterations(), cursor: u32 = job.iterations(), tries = 0),
        on_retry = |_, _| n += job.iterations(),
        before_retry = async |_| n = n.saturating_sub(1),
    )]
    async fn call(job: Job) -> Outcome {
        let step = job.iterations();
        (cursor, tries) = (cursor + step, tries + 1);
        n += step;
        job.send(n + cursor + tries)
    }
    assert_eq!(call(Job::new()).await, Err(Fault::Down(6 + 28 + 20 + 3)));
}

#[tokio::test(start_paused = true)]
async fn an_argument_that_is_not_clone_stays_in_place() {
    struct Batch<'a> {
        items: Vec<Unique>,
        log: &'a mut Vec<u32>,
    }
    trait Count {
        fn count(&self) -> u32;
    }
    impl Count for Batch<'_> {
        fn count(&self) -> u32 {
            self.items.len() as u32
        }
    }
    fn count(counted: &impl Count) -> u32 {
        counted.count()
    }
    #[resilient(retries = 1, state(items = batch.items.iter()))]
    async fn call(batch: Batch<'_>) -> Outcome {
        batch.log.push(items.next().unwrap().get());
        Err(Fault::Down(count(&batch)))
    }
    let mut log = Vec::new();
    let result = call(Batch { items: vec![Unique(4), Unique(5)], log: &mut log }).await;
    assert_eq!((result, log), (Err(Fault::Down(2)), vec![4, 5]));
}

#[tokio::test(start_paused = true)]
async fn a_pinned_argument_that_state_seems_to_borrow_can_be_reborrowed() {
    struct Ticket(u32);
    impl Ticket {
        fn get(&self) -> u32 {
            self.0
        }

        fn punch(mut self: Pin<&mut Self>, n: u32) -> Outcome {
            self.0 += n;
            Err(Fault::Down(self.0))
        }
    }
    #[resilient(retries = 1, state(n = ticket.get()))]
    async fn call(mut ticket: Pin<&mut Ticket>) -> Outcome {
        ticket.as_mut().punch(n)
    }
    assert_eq!(call(Pin::new(&mut Ticket(2))).await, Err(Fault::Down(6)));
}

#[tokio::test(start_paused = true)]
async fn state_may_keep_a_borrow_that_the_body_takes() {
    macro_rules! kept {
        ($job:ident, $name:ident, $names:ident, $store:expr) => {{
            #[resilient(retries = 1, state($name = $job.as_name(), $names = Vec::<&str>::new()))]
            async fn call($job: Job) -> Result<(), String> {
                let before = $name.to_owned() + &$names.concat();
                $store;
                Err(before)
            }
            call(Job::new()).await.unwrap_err()
        }};
    }
    macro_rules! set {
        ($target:ident, $value:expr) => {
            $target = $value
        };
    }
    let results = [
        kept!(job, name, names, name = &job.as_name()[1..]),
        kept!(job, name, names, names.push(job.as_name())),
        kept!(job, name, names, Vec::push(&mut names, job.as_name())),
        kept!(job, name, names, set!(name, &job.as_name()[2..])),
    ];
    assert_eq!(results, ["ob", "jobjob", "jobjob", "b"]);
}

#[tokio::test(start_paused = true)]
async fn state_sees_changes_to_a_cell_that_it_borrows() {
    #[derive(Clone)]
    struct Counter(Cell<u32>);
    impl Counter {
        fn as_cell(&self) -> &Cell<u32> {
            &self.0
        }
    }
    #[resilient(retries = 2, state(cell = counter.as_cell()))]
    async fn call(counter: Counter) -> Outcome {
        counter.0.set(counter.0.get() + 1);
        Err(Fault::Down(cell.get()))
    }
    assert_eq!(call(Counter(Cell::new(0))).await, Err(Fault::Down(3)));
}

#[tokio::test(start_paused = true)]
async fn what_state_visibly_borrows_is_not_cloned() {
    struct Precious(u32);
    impl Clone for Precious {
        fn clone(&self) -> Self {
            panic!("cloned")
        }
    }
    #[resilient(retries = 1, state(rest = a.iter().rev(), field = &b.0, typed: &[Precious] = c.as_slice()))]
    async fn call(a: Vec<Precious>, b: (Precious,), c: Vec<Precious>) -> Outcome {
        let in_body = a.first().unwrap().0 + b.0.0 + c.last().unwrap().0;
        Err(Fault::Down(in_body + rest.len() as u32 + field.0 + typed[0].0))
    }
    let result = call(vec![Precious(1)], (Precious(10),), vec![Precious(100)]).await;
    assert_eq!(result, Err(Fault::Down(222)));
}

#[tokio::test(start_paused = true)]
async fn state_may_take_a_field_and_the_result_may_be_opaque() {
    #[resilient(retries = 1, state(lines = input.0.lines()))]
    async fn take_field(input: (std::io::Cursor<String>, String)) -> Result<(), String> {
        Err(lines.next().unwrap().unwrap() + input.1.as_str())
    }
    #[resilient(retries = 1, state(n = job.iterations()))]
    async fn opaque(job: Job) -> Outcome<impl Fn() -> u32> {
        let sum = job.iterations() + n;
        Ok(move || sum)
    }
    #[resilient(retries = 1, state(n = job.iterations()))]
    async fn coerced(job: Job) -> Outcome<Box<dyn Display>> {
        Ok(Box::new(job.iterations() + n))
    }
    let input = (std::io::Cursor::new("a\nb".into()), "!".into());
    assert_eq!(take_field(input).await.unwrap_err(), "b!");
    assert_eq!(opaque(Job::new()).await.unwrap()(), 10);
    assert_eq!(coerced(Job::new()).await.unwrap().to_string(), "10");
}
